//! Writes a limit in words, because a stored failure has its digits masked.

use std::fmt;

const UNITS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen \
    fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "zero ten twenty thirty forty fifty sixty seventy eighty ninety";

pub(super) struct InWords(pub u64);

impl fmt::Display for InWords {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = |list: &'static str, nth| {
            (0..).zip(list.split(' ')).find(|&(at, _)| at == nth).map_or("", |(_, word)| word)
        };
        let (head, joint, rest) = match self.0 {
            n @ ..20 => (word(UNITS, n).to_owned(), "", 0),
            n @ 20..100 => (word(TENS, n / 10).to_owned(), "-", n % 10),
            n @ 100..1000 => (format!("{} hundred", Self(n / 100)), " and ", n % 100),
            n => (format!("{} thousand", Self(n / 1000)), " ", n % 1000),
        };
        if rest == 0 { f.write_str(&head) } else { write!(f, "{head}{joint}{}", Self(rest)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_written_without_digits() {
        assert_eq!(
            [2, 20, 512, 1024].map(|n| InWords(n).to_string()),
            ["two", "twenty", "five hundred and twelve", "one thousand twenty-four"]
        );
    }
}
