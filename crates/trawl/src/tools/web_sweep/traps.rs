//! Recognises the addresses that a site can make up without end.

use std::collections::HashMap;

use super::memory::hash;

/// The most folders in a path, and the most parameters in a query.
const MAX_PARTS: usize = 12;

/// How often one folder or parameter name may stand in an address.
const MAX_REPEATS: usize = 2;

/// How many pages are visited whose addresses differ only in a date.
const MAX_DATES: u8 = 24;

/// How many calendars are counted before all start again.
const MAX_CALENDARS: usize = 7000;

/// Names of parameters and folders that page through time.
const DATE_NAMES: &[&str] = &["calendar", "cal", "date", "day", "week", "month", "year"];

/// Whether an address looks grown from a relative link that leads back to its own page.
pub(super) fn extends_itself(path_and_query: &str) -> bool {
    let (path, query) = path_and_query.split_once('?').unwrap_or((path_and_query, ""));
    // A date such as `/01/01/01` repeats itself innocently, as does `tag[]=a&tag[]=b`.
    let folders = path.split('/').filter(|name| !name.is_empty());
    let is_grown = |parts: Vec<&str>| {
        let is_name = |part: &&&str| !part.bytes().all(|byte| byte.is_ascii_digit());
        let repeats = |part: &&str| parts.iter().filter(|other| *other == part).count();
        parts.len() > MAX_PARTS || parts.iter().filter(is_name).any(|p| repeats(p) > MAX_REPEATS)
    };
    is_grown(folders.collect()) || is_grown(query.split(['&', '?']).collect())
}

/// Counts the pages of each calendar.
#[derive(Default)]
pub(super) struct Calendars(HashMap<u64, u8>);

impl Calendars {
    /// Counts a new page, and says whether its calendar has had its share already.
    pub fn is_endless(&mut self, path_and_query: &str) -> bool {
        let text = path_and_query.to_ascii_lowercase();
        if !is_dated(&text) {
            return false;
        }
        let shape: Vec<_> = words(&text).filter(|word| !is_month(word)).collect();
        let ids: Vec<_> = text.split(['/', '?', '&']).filter(|part| is_id(part)).collect();
        if self.0.len() == MAX_CALENDARS {
            self.0.clear();
        }
        let pages = self.0.entry(hash((shape, ids))).or_default();
        *pages = pages.saturating_add(1);
        *pages > MAX_DATES
    }
}

/// Whether a folder or parameter tells apart two pages of one date: `id=7`, `48213` or `award-7`.
fn is_id(part: &str) -> bool {
    match part.split_once('=') {
        Some((name, value)) => name.ends_with("id") && !is_dated(value),
        // `202607` and `20260704` are dates.
        None if part.bytes().all(|byte| byte.is_ascii_digit()) => {
            part.len() > 4 && !(matches!(part.len(), 6 | 8) && part.starts_with("20"))
        }
        None => !is_dated(part) && words(part).any(|word| word.len() > 1 && !is_month(word)),
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| !word.is_empty())
}

fn is_month(word: &str) -> bool {
    const MONTHS: &str =
        "january february march april may june july august september october november december";
    word.len() >= 3 && MONTHS.split(' ').any(|month| month.starts_with(word))
}

/// A number alone is no date: `/notices/2031` is one of many pages that are all worth a visit.
fn is_dated(text: &str) -> bool {
    let numbers: Vec<u32> =
        text.split(|c: char| !c.is_ascii_digit()).filter_map(|run| run.parse().ok()).collect();
    let is_year = |number: &u32| (1900..2200).contains(number);
    let is_date = |pair: &[u32]| is_year(&pair[0]) && (1..=12).contains(&pair[1]);
    let is_us_date = |run: &[u32]| run[0] <= 12 && run[1] <= 31 && is_year(&run[2]);
    words(text).any(|word| DATE_NAMES.contains(&word))
        || numbers.windows(2).any(is_date)
        || text.contains('?') && numbers.windows(3).any(is_us_date)
        || numbers.iter().any(is_year) && words(text).any(is_month)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_that_repeats_itself_or_runs_deep_is_a_trap() {
        for trap in ["/a/b/a/b/a", "/p?x=1&x=1&x=1", "/1/2/3/4/5/6/7/8/9/10/11/12/13"] {
            assert!(extends_itself(trap), "{trap}");
        }
        for page in ["/", "/news/news/today", "/01/01/01", "/p?tag=a&tag=b&tag=c"] {
            assert!(!extends_itself(page), "{page}");
        }
    }

    #[test]
    fn a_calendar_ends_and_numbered_pages_do_not() {
        let visited = |address: fn(u32) -> String| {
            let mut calendars = Calendars::default();
            (2000..2100).filter(|&n| !calendars.is_endless(&address(n))).count()
        };
        assert_eq!(visited(|n| format!("/events/{n}/07")), 24);
        assert_eq!(visited(|n| format!("/events?month={n}")), 24);
        assert_eq!(visited(|n| format!("/events/{}-{n}", ["Jan", "March"][n as usize % 2])), 24);
        assert_eq!(visited(|n| format!("/notices/{n}")), 100);
        assert_eq!(visited(|n| format!("/rates?year=2026&id={}", n - 2000)), 100);
        assert_eq!(visited(|n| format!("/news/2026/07/award-{}", n - 2000)), 100);
        assert_eq!(visited(|n| format!("/news/2026/07/4{n}")), 100);
    }
}
