//! Scores a link: is it about doing business with a government, and is it something to use?
//!
//! The link's own name and address count in full. What stands round it counts for less, and never
//! suffices alone: there must also be a sign that the link is there to be used.

mod objections;
mod tally;

use address::Address;
use contract::x1::Evidence;

use self::objections::{noise_folder, other_subject};
use self::tally::Tally;
use super::location::Location;
use super::vocabulary::{Clue, Sense, Terms, Vocabulary};

/// The least score of a link that is taken.
pub(crate) const PASS_MARK: u8 = 50;

/// The most that a link's own words give, and the most that its surroundings give.
const MAX_OWN: i32 = 75;
const MAX_CONTEXT: i32 = 45;

/// The most that news, a clause and their like can score, however much on the subject.
const MAX_NOISE: i32 = 30;

/// A name of so many words is a headline, unless it names something to use.
const HEADLINE_WORDS: usize = 9;

/// What is known of the page or notice in which links stand.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Setting<'a> {
    pub address: Option<&'a Address>,
    /// What the page calls itself.
    pub name: &'a str,
    /// What it calls its site.
    pub site: &'a str,
}

/// One link in its place. Any of the texts may be empty.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mention<'a> {
    pub address: &'a Address,
    pub name: &'a str,
    /// The rest of its sentence, or the line that describes it.
    pub sentence: &'a str,
    /// The nearest heading above it, and the one above that.
    pub headings: [&'a str; 2],
    pub in_menu: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Verdict {
    /// From 0 to 100.
    pub score: u8,
    pub reasons: Vec<String>,
    /// How likely its page is to hold links that are wanted: about -50 to 100.
    pub promise: i32,
    /// Whether its name is that of something which a contractor uses.
    pub names_tool: bool,
}

impl Verdict {
    pub fn is_taken(&self) -> bool {
        self.score >= PASS_MARK
    }

    pub fn evidence(self) -> Evidence {
        Evidence { score: Some(self.score), reasons: self.reasons, ..Evidence::default() }
    }
}

/// Judges the links of one page or notice.
pub(crate) struct Judge<'a> {
    vocabulary: &'a Vocabulary,
    host: &'a str,
    page: Terms<'a>,
    site: Clue<'a>,
    /// The page is news or the like, so its subject says little of its links.
    is_noise: bool,
    /// The words by which the page's title or address shows that it is about something else.
    other_subject: Option<String>,
}

/// The phrases in each of the texts that bear on one link.
struct Texts<'a> {
    name: Terms<'a>,
    /// The last part of the path.
    file: Terms<'a>,
    folders: Vec<Terms<'a>>,
    sentence: Terms<'a>,
    headings: [Terms<'a>; 2],
}

impl<'a> Judge<'a> {
    pub fn new(vocabulary: &'a Vocabulary, setting: Setting<'a>) -> Self {
        let host = setting.address.map_or("", Address::host);
        let page = vocabulary.read(setting.name);
        let site = vocabulary.read(setting.site).subject().or(vocabulary.read(host).subject());
        let Location { folders, name, .. } =
            setting.address.map(|address| Location::new(address, host)).unwrap_or_default();
        let folders: Vec<_> = folders.iter().map(|folder| vocabulary.read(folder)).collect();
        let is_noise = folders.iter().any(|folder| noise_folder(folder).is_some())
            || page.has(Sense::Noise) && !page.has(Sense::Tools);
        let file = vocabulary.read(&name);
        let nearest_first = [&page, &file].into_iter().chain(folders.iter().rev());
        let other_subject = other_subject(nearest_first, Clue::is_distinct).map(str::to_owned);
        Self { vocabulary, host, page, site, is_noise, other_subject }
    }

    pub fn verdict(&self, link: &Mention<'_>) -> Verdict {
        let location = Location::new(link.address, self.host);
        let read = |text| self.vocabulary.read(text);
        // A site's own name says nothing of one of its pages.
        let file = location.name.replace(self.host.trim_start_matches("www."), "");
        let texts = Texts {
            name: read(link.name),
            file: read(&file),
            folders: location.folders.iter().map(|folder| read(folder)).collect(),
            sentence: read(link.sentence),
            headings: link.headings.map(read),
        };
        let mut tally = Tally::default();
        self.weigh_subject(link, &location, &texts, &mut tally);
        self.weigh_other_subjects(link, &texts, &mut tally);
        let mut promise = tally.points + lead(&texts);
        if tally.is_firm {
            self.weigh_use(link, &location, &texts, &mut tally);
        } else {
            tally.points = tally.points.min(MAX_NOISE);
            tally.reasons = vec!["nothing shows that it is on the subject".to_owned()];
        }
        if let Some(words) = self.borrower(link, &texts).filter(|_| !tally.is_distinct) {
            tally.points = tally.points.min(MAX_NOISE);
            tally
                .reasons
                .insert(0, format!("here its words belong to \"{words}\", another subject"));
            promise = promise.min(MAX_NOISE);
        }
        if let Some(why) = self.noise(link, &location, &texts) {
            tally.points = (tally.points / 2).min(MAX_NOISE);
            tally.reasons.insert(0, why);
            promise = promise / 4 - 30;
        }
        Verdict {
            score: tally.points.clamp(0, 100).try_into().unwrap_or_default(),
            reasons: tally.reasons,
            promise,
            names_tool: texts.name.has(Sense::Tools),
        }
    }

    fn weigh_subject(
        &self,
        link: &Mention<'_>,
        location: &Location,
        texts: &Texts<'_>,
        tally: &mut Tally,
    ) {
        let folder = texts.folders.iter().map(Terms::subject).fold(Clue::default(), Clue::or);
        let mut address = texts.file.subject();
        // Within a site, the host and the folders are shared with news and staff lists.
        if location.is_elsewhere {
            let host = self.vocabulary.read(link.address.host()).subject();
            address = address.or(host).or(folder.scaled(80));
        }
        let mut own = [("its name", texts.name.subject()), ("its address", address)];
        tally.add_best_two(&mut own, MAX_OWN);

        // A link without a name is a picture or a download button, of which a page has many.
        let stands_apart = link.in_menu || self.is_noise || link.name.is_empty();
        let in_content = |percent| if stands_apart { 0 } else { percent };
        let on_site = |percent| if location.is_elsewhere { 0 } else { percent };
        let mut context = [
            ("its heading", texts.headings[0].subject(), in_content(75)),
            ("its sentence", texts.sentence.subject(), in_content(60)),
            ("its folder", folder, on_site(70)),
            ("a heading above", texts.headings[1].subject(), in_content(55)),
            ("its page's title", self.page.subject(), in_content(55)),
            ("its site's name", self.site, in_content(55).max(on_site(55))),
        ]
        .map(|(place, mut clue, percent)| {
            clue.weight = clue.weight.min(Clue::SURE);
            (place, clue.scaled(percent))
        });
        tally.add_best_two(&mut context, MAX_CONTEXT);
    }

    fn weigh_use(
        &self,
        link: &Mention<'_>,
        location: &Location,
        texts: &Texts<'_>,
        tally: &mut Tally,
    ) {
        let own = |sense| texts.name.first(sense).or_else(|| texts.file.first(sense));
        let listed = |sense| {
            let heading = texts.headings.iter().find_map(|it| it.first(sense));
            let page = || self.page.first(sense).filter(|_| !link.in_menu);
            heading.or_else(page).or_else(|| texts.folders.last()?.first(sense))
        };
        let is_of_use = if let Some(words) = own(Sense::Useful) {
            tally.add(22, format!("\"{words}\" is something to use"));
            true
        } else if own(Sense::Tools).is_some() {
            tally.add(10, "contractors use it");
            true
        } else if let Some(words) = own(Sense::Helpful) {
            tally.add(12, format!("\"{words}\" may be something to use"));
            true
        } else if let Some(words) = listed(Sense::Useful).or_else(|| listed(Sense::Helpful)) {
            tally.add(10, format!("it is listed under \"{words}\""));
            true
        } else {
            false
        };

        if location.is_document && is_of_use {
            tally.add(10, "it is a document");
        } else if location.is_elsewhere && !location.is_document && !link.in_menu {
            tally.add(10, "the page sends its readers to another site for it");
        } else if !is_of_use && self.site.is_sure() {
            tally.add(-12, "the whole site is on the subject, and nothing shows a use for this");
        } else if !is_of_use && !location.is_elsewhere && is_section(texts.folders.last()) {
            tally.add(14, "it is one of the site's main pages on the subject");
        }
        let is_named_for_use = own(Sense::Useful).or(own(Sense::Tools)).is_some();
        let words = link.name.split_whitespace().count().max(texts.file.unknown + 2);
        if words >= HEADLINE_WORDS && !is_named_for_use && !location.is_elsewhere {
            tally.add(-25, "it reads like a headline");
        }
        let heading = &texts.headings[0];
        if let Some(words) = heading.first(Sense::Noise).filter(|_| !heading.subject().is_sure()) {
            tally.add(-25, format!("it is listed under \"{words}\""));
        }
    }
}

/// Whether a folder is where a general site keeps the subject, as `/purchasing/` is.
fn is_section(folder: Option<&Terms<'_>>) -> bool {
    folder
        .is_some_and(|it| it.subject().is_distinct() && it.unknown <= 1 && !it.has(Sense::Notices))
}

/// What a page's promise gains if it is the kind that leads to the subject.
fn lead(texts: &Texts<'_>) -> i32 {
    let leads = |terms: &Terms<'_>| {
        terms.subject().weight > 0 || terms.has(Sense::Leads) && terms.unknown <= 1
    };
    if leads(&texts.name) || leads(&texts.file) {
        20
    } else if texts.folders.iter().any(|folder| folder.subject().weight > 0) {
        15
    } else if texts.name.has(Sense::Helpful) || texts.name.has(Sense::Useful) {
        5
    } else {
        0
    }
}
