//! The one link that somebody meant by a field, a cell or a line.

use std::ops::Range;

use address::has_scheme;

use crate::ends::{Source, names_a_file};
use crate::label::{beside, label, remark, without_bullet};
use crate::scan::{self, has_another, is_address, is_typography};
use crate::scheme::begins;
use crate::spaces::{self, Space};

/// Endings that make a word of a sentence a domain. Many others, such as `md` and `zip`, also end files.
const PLAIN_ENDINGS: &[&str] = &["com", "edu", "gov", "io", "mil", "net", "org", "us"];

/// Where a text was typed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// A form asked for a link, so a name such as `SAM.gov` is one if there is no better.
    Answer,
    /// A line of a list, which may have a title beside its address.
    Line,
    /// A cell whose row has its title elsewhere.
    Address,
}

/// A link as it was written. The address has yet to pass the URL rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Written<'a> {
    /// It may lack a scheme, and have spaces in it.
    pub address: &'a str,
    /// What the text calls it.
    pub label: Option<&'a str>,
    /// What the text says of it besides.
    pub remark: Option<&'a str>,
    /// The link is all of the text, not something that the text mentions.
    pub whole: bool,
}

/// Why a text gives no one link. The sentence never quotes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Doubt {
    /// It has more than one.
    #[error("there are several addresses; give each by itself")]
    Several,
    /// The words after a space may or may not belong to the address.
    #[error(
        "the address may end at a space or go on past it; write a space inside it as %20, or put a dash before a title"
    )]
    Space,
    /// It ends in three dots.
    #[error("the address is cut short")]
    CutShort,
}

/// The link in `text`, if it has one.
pub fn typed(text: &str, field: Field) -> Result<Option<Written<'_>>, Doubt> {
    match readings(text, field)[..] {
        [] => Ok(None),
        [only] if only.address.ends_with("...") => Err(Doubt::CutShort),
        [only] => Ok(Some(only)),
        [long, short] if long.address.as_ptr() == short.address.as_ptr() => Err(Doubt::Space),
        _ => Err(Doubt::Several),
    }
}

/// Each link that `text` may mean.
pub fn readings(text: &str, field: Field) -> Vec<Written<'_>> {
    let text = text.trim();
    if !text.contains(['.', ':']) {
        return Vec::new();
    }
    if let Some(address) = alone(without_bullet(text)) {
        return vec![Written { address, whole: true, ..Written::default() }];
    }
    let (mut links, mut names) = (Vec::new(), Vec::new());
    for span in scan::spans(text, Source::Person) {
        let found = &text[span.clone()];
        if has_scheme(found) || begins(found, "www.") || found.contains('/') {
            links.push(span);
        } else if field == Field::Answer && is_site_name(found) {
            names.push(span);
        }
    }
    if let Some(link) =
        markdown(text).filter(|(_, range)| links.iter().all(|it| range.contains(&it.start)))
    {
        return vec![link.0];
    }
    let mut spans = if links.is_empty() { names } else { links };
    spans.dedup_by_key(|span| &text[span.clone()]);
    match &spans[..] {
        [span] => with_spaces(text, span, field),
        _ => spans.into_iter().map(|span| written(text, span)).collect(),
    }
}

fn is_site_name(name: &str) -> bool {
    let ending = name.rsplit('.').next().unwrap_or_default();
    !name.eq_ignore_ascii_case("asp.net")
        && PLAIN_ENDINGS.iter().any(|it| it.eq_ignore_ascii_case(ending))
}

/// A text that is nothing but an address has no sentence to be cut out of, and may have any character in it.
fn alone(text: &str) -> Option<&str> {
    let is_ornament = |c: char| is_typography(c) || "<>\"`*".contains(c);
    let mut word = text.trim_start_matches(|c| is_ornament(c) || "([".contains(c));
    word = word.strip_prefix('\'').map_or(word, |rest| rest.trim_end_matches('\''));
    let is_open = |word: &str, [open, close]: [char; 2]| {
        word.ends_with(close) && word.matches(open).count() < word.matches(close).count()
    };
    // More marks than these are no sentence's.
    for _ in 0..4 {
        word = word.trim_end_matches(|c| is_ornament(c) || ",;:!".contains(c));
        // `Washington,_D.C.` keeps its stop.
        let has_stop = word.strip_suffix('.').is_some_and(|rest| {
            !rest.ends_with("..") && (!rest.ends_with(char::is_uppercase) || !rest.contains('_'))
        });
        if has_stop || is_open(word, ['(', ')']) || is_open(word, ['[', ']']) {
            word = &word[..word.len() - 1];
        }
    }
    let breaks = |c: char| "—…«»".contains(c) || c >= '\u{2600}' && is_typography(c);
    let is_one =
        !word.contains(char::is_whitespace) && (!word.contains(breaks) || names_a_file(word));
    (is_one && is_address(word) && !has_another(word)).then_some(word)
}

/// The first `[text](target)`, and where it stands.
fn markdown(text: &str) -> Option<(Written<'_>, Range<usize>)> {
    let middle = text.find("](")?;
    let (start, rest) = (text[..middle].rfind('[')?, &text[middle + 2..]);
    let mut depth = 0;
    let close = rest.find(|c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth < 0
    })?;
    // A tooltip may follow the target.
    let target = rest[..close].split(" \"").next()?.trim().trim_matches(['<', '>']);
    let (before, after) = (&text[..start], &rest[close + 1..]);
    let name = label(text[start + 1..middle].trim_matches(['*', '_', '`', ' ']));
    let link = Written {
        address: target,
        label: name.or(beside(before, "")[0]),
        remark: remark(after),
        whole: ![without_bullet(before), after].iter().any(|it| it.contains(char::is_alphanumeric)),
    };
    is_address(target).then_some((link, start..text.len() - after.len()))
}

fn with_spaces<'a>(text: &'a str, span: &Range<usize>, field: Field) -> Vec<Written<'a>> {
    let short = written(text, span.clone());
    let Some((space, more)) = spaces::after(short.address, &text[span.end..]) else {
        return vec![short];
    };
    let long = written(text, span.start..span.end + more);
    match space {
        Space::Inside => vec![long],
        _ if field == Field::Address && long.whole => vec![long],
        Space::Doubtful if long.whole || names_a_file(long.address) => vec![long, short],
        _ => vec![short],
    }
}

fn written(text: &str, span: Range<usize>) -> Written<'_> {
    let (before, after) = (&text[..span.start], &text[span.end..]);
    let [label, remark] = beside(before, after);
    let whole = without_bullet(before).is_empty() && after.is_empty();
    Written { address: &text[span], label, remark, whole }
}
