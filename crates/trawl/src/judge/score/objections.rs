//! What speaks against a link that has the right words: it is on another subject, or nobody would use it.

use super::tally::Tally;
use super::{Judge, Mention, Texts};
use crate::judge::location::Location;
use crate::judge::shape;
use crate::judge::vocabulary::{Clue, Sense, Terms};

impl Judge<'_> {
    /// "Contractor lookup" is about builders' licences if the page is.
    pub(super) fn weigh_other_subjects(
        &self,
        link: &Mention<'_>,
        texts: &Texts<'_>,
        tally: &mut Tally,
    ) {
        let name = texts.name.subject();
        let is_sure = name.is_sure();
        let own = [&texts.name, &texts.file].into_iter().find_map(|it| it.first(Sense::Unrelated));
        let around = [&texts.headings[0], &texts.sentence, &texts.headings[1]].into_iter();
        let around = around.chain(texts.folders.iter().rev());
        let around = around.chain((!link.in_menu).then_some(&self.page));
        if let Some(words) = own {
            tally.add(if is_sure { -15 } else { -35 }, format!("\"{words}\" is another subject"));
        } else if !is_sure && let Some(words) = other_subject(around, Clue::is_sure) {
            let points = if name.is_firm() { -20 } else { -35 };
            tally.add(points, format!("it stands under \"{words}\", another subject"));
        }
    }

    /// The other subject whose vendors, suppliers or contractors the link would mean.
    pub(super) fn borrower<'t>(&'t self, link: &Mention<'_>, texts: &Texts<'t>) -> Option<&'t str> {
        let names_both = link.name.contains(['&', ',', '/']) || link.name.contains(" and ");
        let in_name = texts.name.first(Sense::Unrelated).filter(|_| !names_both);
        let in_address = [&texts.file].into_iter().chain(texts.folders.iter().rev());
        in_name
            .or_else(|| other_subject(in_address, Clue::is_distinct))
            .or(self.other_subject.as_deref().filter(|_| !link.in_menu))
    }

    /// Why nobody would use the link, whatever it is about.
    pub(super) fn noise(
        &self,
        link: &Mention<'_>,
        location: &Location,
        texts: &Texts<'_>,
    ) -> Option<String> {
        if let Some(what) = shape::series(link.name, &texts.name, location, self.vocabulary) {
            return Some(format!("it is {what}"));
        }
        if link.name.starts_with("Contact ") {
            return Some("it leads to someone to write to".to_owned());
        }
        let why = |words| format!("\"{words}\" marks news, people or a site's own affairs");
        // "Bid opportunities and events" and "Conference pricing worksheet" are still of use.
        let is_for_use = |terms: &Terms<'_>| {
            terms.has(Sense::Tools) && terms.unknown < 2
                || terms.has(Sense::Useful) && location.is_document
        };
        // A bid service may call anything an "event" in its addresses.
        if location.is_elsewhere && self.vocabulary.read(link.address.host()).has(Sense::Tools) {
            return texts.name.first(Sense::Noise).filter(|_| !is_for_use(&texts.name)).map(why);
        }
        let own = [&texts.name, &texts.file].into_iter().filter(|terms| !is_for_use(terms));
        let words = own
            .filter_map(|terms| terms.first(Sense::Noise))
            .chain(texts.folders.iter().filter_map(noise_folder))
            .next()?;
        let is_plain_tool = texts.name.has(Sense::Tools) && texts.name.unknown == 0;
        let is_filed_document = location.is_document && is_for_use(&texts.name);
        (!is_plain_tool && !is_filed_document).then(|| why(words))
    }
}

/// The words for another subject in the nearest text that names one, unless a nearer text `is_ours`.
///
/// A page on taxes may have a section on bids, and one on "Bids and auctions" is about both.
pub(super) fn other_subject<'a, 't: 'a>(
    nearest_first: impl Iterator<Item = &'a Terms<'t>>,
    is_ours: fn(&Clue<'t>) -> bool,
) -> Option<&'t str> {
    nearest_first
        .take_while(|terms| !is_ours(&terms.subject()))
        .filter(|terms| !terms.subject().is_firm())
        .find_map(|terms| terms.first(Sense::Unrelated))
}

/// `/press-releases/` holds news, and `/office-of-the-chief-buyer/` need not.
pub(super) fn noise_folder<'t>(folder: &Terms<'t>) -> Option<&'t str> {
    // An organization's chart is often its site's too, with the buying office deep inside it.
    const OFFICES: &[&str] = &[
        "about",
        "chief",
        "commissioner",
        "council",
        "director",
        "leader",
        "mission",
        "secretary",
        "staff",
    ];
    let is_office = |words: &&str| OFFICES.iter().any(|it| words.to_lowercase().starts_with(it));
    let is_plain = folder.unknown <= 1 && !folder.has(Sense::Useful) && !folder.has(Sense::Helpful);
    folder.first(Sense::Noise).filter(|words| is_plain && !is_office(words))
}
