//! What a heading says of its column. A higher rank is surer, and 0 says nothing.

const ADDRESS_WORDS: &str = "url urls uri link links hyperlink href website websites webpage homepage \
                             web site domain address addresses adresse enlace lien";

/// Words that make a heading about some other address than the tool's own.
const ASIDE_WORDS: &str = "source found via referrer mirror mirrors logo image icon email mail \
                           contact mailing postal street ip old archive archived";

const TITLE_WORDS: &str = "title titles titel titre título";
const NAME_WORDS: &str = "name names nom nombre label";
const THING_WORDS: &str = "tool tools resource resources item page site link text display product";

/// Words that make a heading about a person, a body or a remark, none of which titles a link.
const OTHER_WORDS: &str = "contact owner author first last user job agency organization \
                           organisation company vendor file by poc note notes comment comments \
                           remarks status category type tags id date";

fn words(heading: &str) -> Vec<String> {
    // `toolUrl` is two words, and `URLs` is one.
    let mut spaced = String::new();
    for c in heading.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    let words = spaced.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

fn count(words: &[String], list: &str) -> usize {
    words.iter().filter(|word| list.split(' ').any(|listed| listed == *word)).count()
}

pub(super) fn address_rank(heading: &str) -> u8 {
    let words = words(heading);
    match count(&words, ADDRESS_WORDS) {
        0 => 0,
        _ if words.len() > 4 || count(&words, ASIDE_WORDS) > 0 => 0,
        _ if count(&words, TITLE_WORDS) + count(&words, NAME_WORDS) > 0 => 0,
        found if found + count(&words, THING_WORDS) >= words.len() => 2,
        _ => 1,
    }
}

/// Whether it says "address" and nothing else, so that it cannot be part of a title.
pub(crate) fn is_address_heading(heading: &str) -> bool {
    address_rank(heading) == 2
}

pub(super) fn title_rank(heading: &str) -> u8 {
    let words = words(heading);
    let [titles, names, things] = [TITLE_WORDS, NAME_WORDS, THING_WORDS].map(|l| count(&words, l));
    let nothing_else = titles + names + things >= words.len();
    match () {
        () if words.len() > 4 || is_other(heading) => 0,
        () if titles > 0 && nothing_else => 5,
        () if names > 0 && nothing_else => 4,
        () if things > 0 && nothing_else => 3,
        () if titles + names > 0 => 2,
        () => u8::from(words == ["description"]),
    }
}

pub(super) fn is_other(heading: &str) -> bool {
    count(&words(heading), OTHER_WORDS) > 0
}
