//! The pages that wait for a visit, ranked by their own promise and by how pages like them have done.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use url::Url;

use super::memory::hash;

/// The most memory for waiting pages: some 9,000 ordinary addresses.
const MAX_BYTES: usize = 3 << 19;

/// How many pages may wait beyond those that the budget can reach. Their turn may yet come.
const SPARE_PAGES: usize = 2000;

/// How many families are told apart. Two that share a number only blur each other's record.
const FAMILIES: u64 = 4096;

/// A request to be made.
#[derive(Debug)]
pub(super) struct Visit {
    pub link: Box<str>,
    pub key: u64,
    /// How many links it is from the start.
    pub depth: u32,
    pub role: Role,
    pub families: Families,
}

impl Visit {
    /// A request that no page's link led to.
    pub fn new(link: &str, key: u64, role: Role) -> Self {
        Self { link: link.into(), key, depth: 0, role, families: Families::default() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Start,
    Page,
    /// A sitemap or a feed that the site announces.
    List,
    /// `/sitemap.xml`, which nobody has promised.
    Guess,
}

/// The two kinds of page that one belongs to: those in its folder, and those linked beside it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Families([u16; 2]);

impl Families {
    pub fn new(page: &Url, referrer: &Url) -> Self {
        let folder = page.path().trim_end_matches('/').rsplit_once('/').unwrap_or_default().0;
        // `/news/2025` and `/news/2026` are one kind of folder.
        let folder = folder.replace(|c: char| c.is_ascii_digit(), "");
        let number = |hash| u16::try_from(hash % FAMILIES).unwrap_or_default();
        Self([hash(folder), hash(referrer.as_str())].map(number))
    }
}

/// How the visited pages of one family have done.
#[derive(Clone, Copy, Default)]
struct Record {
    yielded: u16,
    barren: u16,
}

impl Record {
    /// From -12 for a family that never yields to 30 for one that always does.
    fn bonus(self) -> i32 {
        let (yielded, barren) = (i32::from(self.yielded), i32::from(self.barren));
        (30 * yielded - 12 * barren) / (yielded + barren + 2)
    }
}

struct Waiting {
    visit: Visit,
    priority: i32,
    /// Of equals, the first to come is the first to go.
    arrival: u32,
}

impl Waiting {
    /// A tree's nodes are partly empty.
    fn bytes(&self) -> usize {
        2 * size_of::<Self>() + self.visit.link.len()
    }
}

pub(super) struct Queue {
    waiting: BTreeMap<u64, Waiting>,
    bytes: usize,
    arrivals: u32,
    records: Vec<Record>,
}

impl Default for Queue {
    fn default() -> Self {
        let records = (0..FAMILIES).map(|_| Record::default()).collect();
        Self { waiting: BTreeMap::new(), bytes: 0, arrivals: 0, records }
    }
}

impl Queue {
    pub fn len(&self) -> usize {
        self.waiting.len()
    }

    /// Whether it is at most half full.
    pub fn has_room(&self) -> bool {
        self.bytes <= MAX_BYTES / 2
    }

    pub fn push(&mut self, visit: Visit, priority: i32) {
        self.arrivals = self.arrivals.saturating_add(1);
        let page = Waiting { visit, priority, arrival: self.arrivals };
        self.bytes += page.bytes();
        self.waiting.insert(page.visit.key, page);
    }

    /// Lets a page profit by another link to it, unless its request is already under way.
    pub fn raise(&mut self, key: u64, priority: i32, depth: u32) {
        if let Some(page) = self.waiting.get_mut(&key) {
            page.priority = page.priority.max(priority);
            page.visit.depth = page.visit.depth.min(depth);
        }
    }

    pub fn take(&mut self, key: u64) -> Option<Visit> {
        let page = self.waiting.remove(&key)?;
        self.bytes -= page.bytes();
        Some(page.visit)
    }

    pub fn learn(&mut self, families: Families, has_yielded: bool) {
        for family in families.0 {
            let Record { yielded, barren } = &mut self.records[usize::from(family)];
            let count = if has_yielded { yielded } else { barren };
            *count = count.saturating_add(1);
        }
    }

    /// The priorities and keys of the `most` best pages, best first.
    pub fn best(&self, most: usize) -> Vec<(i32, u64)> {
        let mut best = Vec::with_capacity(most + 1);
        for rank in self.ranks() {
            best.insert(best.partition_point(|better| *better < rank), rank);
            best.truncate(most);
        }
        best.into_iter().map(|(Reverse(priority), _, key)| (priority, key)).collect()
    }

    /// If there are too many for the memory or the budget, drops the worst eighth and gives its keys.
    pub fn shed(&mut self, pages_left: usize) -> Vec<u64> {
        let kept = self.len() - self.len().div_ceil(8);
        if self.bytes <= MAX_BYTES && kept <= pages_left + SPARE_PAGES {
            return Vec::new();
        }
        let mut ranks: Vec<_> = self.ranks().collect();
        ranks.select_nth_unstable(kept);
        ranks[kept..].iter().filter_map(|&(.., key)| Some(self.take(key)?.key)).collect()
    }

    /// Each page's key behind what sorts the best first.
    fn ranks(&self) -> impl Iterator<Item = (Reverse<i32>, u32, u64)> {
        let rank = |(&key, page): (&u64, &Waiting)| {
            let bonuses = page.visit.families.0.map(|it| self.records[usize::from(it)].bonus());
            (Reverse(page.priority + bonuses.iter().sum::<i32>()), page.arrival, key)
        };
        self.waiting.iter().map(rank)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_queue_drops_its_worst_pages() {
        let (mut queue, link) = (Queue::default(), "folder/".repeat(100));
        for key in 0..10_000 {
            queue.push(Visit::new(&link, key, Role::Page), i32::from(key % 1000 == 999));
            queue.shed(100_000);
            assert!(queue.bytes <= MAX_BYTES);
        }
        let best: Vec<_> = queue.best(12).into_iter().map(|(_, key)| key).collect();
        assert_eq!(best, [999, 1999, 2999, 3999, 4999, 5999, 6999, 7999, 8999, 9999, 0, 1]);
    }
}
