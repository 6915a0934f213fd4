//! Tells the wording of a message from the names and data in it, by a list of the words that programs use.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::HashSet;

use super::vocabulary::{Role, Roles};

/// Each stands for its inflections too. Words that are common as people's names are left out.
static WORDS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| include_str!("words.txt").split_whitespace().collect());

/// Endings, and what each replaces.
const ENDINGS: &[(&str, &str)] = &[
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ied", "y"),
    ("ed", ""),
    ("ed", "e"),
    ("ing", ""),
    ("ing", "e"),
    ("ly", ""),
    ("able", ""),
    ("able", "e"),
];

const PREFIXES: &[&str] = &["un", "re", "non", "mis", "pre", "sub"];

/// A shorter stem would make words of too many names, such as `Ned` and `Reid`.
const MIN_STEM_BYTES: usize = 3;

/// How the names of POSIX's and Node's errors begin.
const ERRNO_OPENINGS: &str = "EACCES EADDR EAGAIN EAI_ EBAD EBUSY ECANCEL ECONN EDQUOT EEXIST EFBIG EHOST EINTR \
    EINVAL EIO EISDIR ELOOP EMFILE ENAMETOO ENET ENFILE ENO EPERM EPIPE EPROTO EROFS ERR_ ESRCH ETIME EXDEV UND_ERR_";

/// Whether a word is one that programs write, or is put together from such, as `read_timeout` and `NotReady` are.
pub(crate) fn is_wording(word: &str) -> bool {
    let roles = Roles::listed(word);
    roles.has(Role::Term)
        || roles.has(Role::Product)
        || is_errno(word)
        || (word.is_ascii() && parts(word).all(is_listed))
}

/// `ECONNRESET`, but not `EDWARD`.
pub(crate) fn is_errno(word: &str) -> bool {
    word.starts_with(['E', 'U'])
        && !word.contains(char::is_lowercase)
        && ERRNO_OPENINGS.split(' ').any(|opening| word.starts_with(opening))
}

/// `S3BackupFailed` or `Http5xxHigh`: words in camel case, with a short number among them.
pub(crate) fn is_name_with_digits(word: &str) -> bool {
    let is_long = |part: &&str| part.len() >= MIN_STEM_BYTES;
    word.starts_with(|c: char| c.is_ascii_uppercase())
        && word.ends_with(|c: char| c.is_ascii_lowercase())
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && word.bytes().filter(u8::is_ascii_digit).count() <= 2
        && parts(word).filter(is_long).filter(|part| is_listed(part)).count() >= 2
}

/// Splits a word at its joints, digits and humps.
pub(crate) fn parts(word: &str) -> impl Iterator<Item = &str> {
    word.split(|c: char| !c.is_alphabetic() && c != '\'').flat_map(|mut run| {
        std::iter::from_fn(move || {
            let bytes = run.as_bytes();
            let is_hump = |&at: &usize| {
                bytes[at].is_ascii_uppercase()
                    && (bytes[at - 1].is_ascii_lowercase()
                        || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase))
            };
            let part;
            (part, run) = run.split_at((1..run.len()).find(is_hump).unwrap_or(run.len()));
            (!part.is_empty()).then_some(part)
        })
    })
}

pub(crate) fn is_listed(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    let is_derived = |prefix: &&str| {
        let rest = word.strip_prefix(prefix).filter(|rest| rest.len() > MIN_STEM_BYTES);
        rest.is_some_and(|rest| WORDS.contains(rest) || is_inflected(rest))
    };
    word == "a"
        || WORDS.contains(word.as_str())
        || is_inflected(&word)
        || PREFIXES.iter().any(is_derived)
}

fn is_inflected(word: &str) -> bool {
    ENDINGS.iter().any(|(ending, replaced)| {
        let Some(stem) = word.strip_suffix(ending) else { return false };
        // `stopped` and `running` double their last letter.
        let single = match stem.as_bytes() {
            [.., before, last] if before == last && last.is_ascii() && ending.len() > 1 => {
                &stem[..stem.len() - 1]
            }
            _ => stem,
        };
        let whole =
            if replaced.is_empty() { Cow::from(stem) } else { [stem, replaced].concat().into() };
        whole.len() >= MIN_STEM_BYTES
            && (WORDS.contains(&*whole) || single != whole && WORDS.contains(single))
    })
}
