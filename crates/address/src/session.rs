//! Recognises session ids by their shape, where no name gives them away.

use crate::escapes;

/// The shortest value that can be a session id under a generic name.
const MIN_TOKEN_BYTES: usize = 16;
/// The shortest unbroken run of letters and digits in a token: the last group of a UUID.
const MIN_RUN_BYTES: usize = 12;
/// Nobody writes a name this long without a break.
const MAX_NAME_BYTES: usize = 31;
/// Shorter numbers are row ids and timestamps.
const MIN_NUMBER_DIGITS: usize = 20;

/// Whether a value is long and random. When in doubt it is content, because a duplicate record
/// can be seen and rejected, while two pages merged into one lose a link unnoticed.
pub(crate) fn is_token(value: &[u8]) -> bool {
    value.len() >= MIN_TOKEN_BYTES
        && (is_uuid(value)
            || value
                .split(|byte| !byte.is_ascii_alphanumeric())
                .any(|run| run.len() >= MIN_RUN_BYTES && is_random(run)))
}

fn is_uuid(value: &[u8]) -> bool {
    value.iter().all(|&byte| byte.is_ascii_hexdigit() || byte == b'-')
        && value.split(|&byte| byte == b'-').map(<[u8]>::len).eq([8, 4, 4, 4, 12])
}

/// Names that people make have vowels, and seldom switch between cases or letters and digits.
fn is_random(run: &[u8]) -> bool {
    let letters = run.iter().filter(|byte| byte.is_ascii_alphabetic()).count();
    if letters == 0 {
        return run.len() >= MIN_NUMBER_DIGITS;
    }
    let is_vowel = |byte: &u8| b"aeiouy".contains(&byte.to_ascii_lowercase());
    let vowels = run.iter().copied().filter(is_vowel).count();
    let switches =
        run.windows(2).filter(|w| w[0].is_ascii_digit() != w[1].is_ascii_digit()).count();
    let humps = run.windows(2).filter(|w| w[0].is_ascii_lowercase() && w[1].is_ascii_uppercase());
    let mut consonants = run.split(|byte| is_vowel(byte) || byte.is_ascii_digit());

    run.len() > MAX_NAME_BYTES
        || (run.len() >= MIN_TOKEN_BYTES && run.iter().all(u8::is_ascii_hexdigit))
        || switches > 4
        || (switches + humps.count()) * 4 > run.len()
        || (letters >= 8 && vowels * 5 < letters)
        || consonants.any(|consonants| consonants.len() > 6)
}

/// Whether a path segment is ASP.NET's stand-in for cookies: `(S(id))`, with any of the anonymous
/// id `A`, the forms ticket `F` and the probe `X` beside it, or version 1's bare `(id)`.
pub(crate) fn is_cookieless(segment: &str) -> bool {
    /// Anything shorter is more likely a citation, such as `(a(1))`.
    const MIN_ID_BYTES: usize = 6;
    const VERSION_1_ID_BYTES: usize = 24;

    if !segment.starts_with(['(', '%']) {
        return false;
    }
    let segment = escapes::decode(segment);
    let [b'(', inner @ .., b')'] = &*segment else {
        return false;
    };
    let Some(groups) = inner.strip_suffix(b")") else {
        return inner.len() == VERSION_1_ID_BYTES
            && inner.iter().all(u8::is_ascii_alphanumeric)
            && is_random(inner);
    };
    groups.split(|&byte| byte == b')').all(|group| match group {
        [b'X' | b'x', b'(', b'1'] => true,
        [kind, b'(', id @ ..] => b"AFSafs".contains(kind) && id.len() >= MIN_ID_BYTES,
        _ => false,
    })
}
