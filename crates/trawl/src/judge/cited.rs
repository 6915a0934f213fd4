//! Scores and names a link that stands in running text, such as a notice or an issue.

use address::Address;
use contract::x1::Evidence;

use super::naming;
use super::score::{Judge, Mention, Setting};
use super::title;
use super::vocabulary::Vocabulary;
use crate::parse::html::Surroundings;
use crate::parse::sentence;

/// How much of the text on each side of a link is looked at.
const SIDE_BYTES: usize = 240;

/// A link in a text. Any of the texts may be empty.
pub(crate) struct Citation<'a> {
    pub address: &'a Address,
    /// What the link itself is called, if it is more than an address.
    pub text: &'a str,
    /// The text up to the link and from it on, of any length.
    pub before: &'a str,
    pub after: &'a str,
    /// The title of the notice or the issue.
    pub place: &'a str,
}

impl Citation<'_> {
    /// Gives the link's title, which is empty if nothing names it, and the evidence for it.
    pub fn assess(&self, vocabulary: &Vocabulary) -> (String, Evidence) {
        let Self { address, text, before, after, place } = *self;
        let before = &before[before.ceil_char_boundary(before.len().saturating_sub(SIDE_BYTES))..];
        let around = Surroundings {
            is_in_sentence: true,
            // An address on a line of its own is named by the line above.
            before: sentence::last(before.trim_end_matches(['\r', '\n'])).into(),
            after: sentence::first(&after[..after.floor_char_boundary(SIDE_BYTES)]).into(),
            ..Surroundings::default()
        };
        let own = title::of_text(text).filter(|own| !naming::is_bare_address(own));
        let name = own
            .or_else(|| naming::label(&around.before))
            .or_else(|| naming::by_acronym(before, address))
            .or_else(|| naming::of_address(address));
        let name = name.as_deref().map(naming::finished).unwrap_or_default();
        let sentence = &format!("{} {}", around.before, around.after);
        // A notice's title says what is being bought, which tells nothing of the links in it.
        let judge = Judge::new(vocabulary, Setting::default());
        let verdict = judge.verdict(&Mention {
            address,
            name: &name,
            sentence,
            headings: ["", ""],
            in_menu: false,
        });
        let sentence = around.sentence(if text.is_empty() { address.host() } else { text });
        (name, Evidence { sentence, place: place.to_owned(), ..verdict.evidence() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cited_link_is_named_by_the_words_before_it() {
        for (before, link, title, is_wanted) in [
            (
                "Offerors must register in the System for Award Management (SAM) at ",
                "https://sam.gov",
                "System for Award Management (SAM)",
                true,
            ),
            ("It is late. Ratings are kept in CPARS (", "https://cpars.gov", "CPARS", true),
            (
                "Terms apply.\nWage determinations:\n",
                "https://a.gov/w",
                "Wage determinations",
                true,
            ),
            ("Please see ", "https://a.gov/vendor-guide.pdf", "Vendor guide", true),
            (
                "Vendors MUST be registered in:\n",
                "https://a.gov/vendor-guide",
                "Vendor guide",
                true,
            ),
            ("For more information, visit: ", "https://a.gov/vendor-guide", "Vendor guide", true),
            (
                "Enter it in the Vendor Pay System (VPS) database by May. See ",
                "https://vps.a.gov",
                "Vendor Pay System (VPS)",
                true,
            ),
            ("The CPARS website address is: ", "https://a.gov/x", "CPARS", true),
            ("Use Internet address ", "https://a.gov/vendor-guide", "Vendor guide", true),
            (
                "YOU MUST ENROL THROUGH THE VENDOR PORTAL AT ",
                "https://a.gov",
                "VENDOR PORTAL",
                true,
            ),
            (
                "Vendors must join the Bid Board (BB located on the web at ",
                "https://a.gov",
                "Bid Board (BB)",
                true,
            ),
            ("The pump must match the one at ", "https://maker.com/p/77", "", false),
        ] {
            let address = &address::Rules::default().normalize(link).unwrap();
            let citation = Citation { address, text: "", before, after: ". More.", place: "Pumps" };
            let (name, evidence) = citation.assess(&Vocabulary::default());
            assert_eq!((&*name, evidence.score >= Some(50)), (title, is_wanted), "{evidence:?}");
        }
    }
}
