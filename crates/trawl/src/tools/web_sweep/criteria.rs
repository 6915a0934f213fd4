//! Applies a source's test to the links of one document: its `words` if it has any, or else the judge.

use std::sync::Arc;

use address::Address;
use contract::LinkKind;
use contract::x1::Evidence;

use super::frontier;
use crate::judge::naming::{Name, Namer};
use crate::judge::score::{Judge, Mention, Setting, Verdict};
use crate::judge::vocabulary::Vocabulary;
use crate::judge::words::Words;
use crate::judge::{boilerplate, kind};
use crate::parse::html::Surroundings;

/// The promise of a page whose link has one of the source's `words`.
const WORDS_PROMISE: i32 = 60;

/// What a page loses by being linked only from a menu, and by being only in a sitemap.
const MENU_COST: i32 = 15;
const UNNAMED_COST: i32 = 5;

/// The least score of a page that is taken by its own name, against the word of the links to it.
const PAGE_MARK: u8 = 65;

/// The least score of a login that is taken without being named as a contractor's tool.
const DOOR_MARK: u8 = 70;

/// A link that has passed the URL rules, and what was made of it.
pub(super) struct Link {
    pub address: Address,
    /// That of its page, in the frontier.
    pub key: u64,
    pub title: Name,
    pub kind: LinkKind,
    pub via: Arc<str>,
    /// How likely its page is to hold links that are wanted.
    pub promise: i32,
    /// Why it is not wanted, if it is not.
    pub objection: Option<&'static str>,
    /// Whether its name is that of something to use, so that it is wanted for each year of a series.
    pub names_tool: bool,
    pub evidence: Evidence,
}

pub(super) struct Criteria<'a> {
    words: Option<&'a Words>,
    setting: Setting<'a>,
    judge: Judge<'a>,
    namer: Namer<'a>,
    via: Arc<str>,
}

impl<'a> Criteria<'a> {
    pub fn new(
        words: Option<&'a Words>,
        vocabulary: &'a Vocabulary,
        setting: Setting<'a>,
        via: Arc<str>,
    ) -> Self {
        let namer = Namer { vocabulary, page: setting.name };
        Self { words, setting, judge: Judge::new(vocabulary, setting), namer, via }
    }

    /// `shown` is a link's text as the page has it, and `own` its name, if anything gives it one.
    pub fn link(
        &self,
        address: Address,
        own: Option<&str>,
        shown: &str,
        around: &Surroundings,
    ) -> Link {
        let own_text = own.unwrap_or_default();
        let name = self.namer.name(own.map(str::to_owned), shown, around);
        let mut objection = boilerplate::anywhere(&address)
            .or_else(|| boilerplate::on_page(&address, shown))
            .or_else(|| {
                own.filter(|own| *own != shown).and_then(|own| boilerplate::on_page(&address, own))
            });
        let mut names_tool = self.namer.vocabulary.names_tool(own_text);
        let (mut promise, mut evidence) = (0, Evidence::default());
        match self.words {
            Some(words) if words.take_every_link() => {}
            Some(words) if words.admit_link(&address, own_text) => {
                (promise, names_tool) = (WORDS_PROMISE, words.admit(own_text));
            }
            Some(_) => objection = objection.or(Some("none of `words` is in its text or path")),
            None => {
                // An alphabet tab's letter says nothing, and yet is its name.
                let is_tab = shown.chars().count() == 1 && shown.starts_with(char::is_alphanumeric);
                let verdict =
                    self.verdict(&address, if is_tab { shown } else { &name.text }, around);
                // The door of a supplier portal is a login, and is the address that people need.
                let is_door = verdict.names_tool || verdict.score >= DOOR_MARK;
                objection = objection.filter(|&why| why != boilerplate::LOGIN || !is_door);
                if objection.is_none() {
                    objection = (!verdict.is_taken()).then_some("its score is too low");
                    promise = verdict.promise;
                    evidence = verdict.evidence();
                }
            }
        }
        if around.in_menu {
            promise -= MENU_COST;
        } else if name.text.is_empty() {
            promise -= UNNAMED_COST;
        }
        let mut title = name;
        if objection.is_none() {
            title = self.namer.title(&title, shown, around);
            evidence.sentence = around.sentence(shown);
            evidence.heading = around.headings[0].to_string();
            self.setting.name.clone_into(&mut evidence.place);
        }
        let (key, kind, via) =
            (frontier::key(&address), kind::of(&address, own_text), Arc::clone(&self.via));
        Link { address, key, title, kind, via, promise, objection, names_tool, evidence }
    }

    fn verdict(&self, address: &Address, name: &str, around: &Surroundings) -> Verdict {
        self.judge.verdict(&Mention {
            address,
            name,
            sentence: &format!("{} {}", around.before, around.after),
            headings: around.headings.each_ref().map(|heading| &**heading),
            in_menu: around.in_menu,
        })
    }

    /// The page as a link to itself, if its name is reason enough to take it.
    pub fn page_itself(&self) -> Option<Link> {
        let (address, name) = (self.setting.address?, self.setting.name);
        // As in a menu, the page's title must not count twice.
        let around = Surroundings { in_menu: true, ..Surroundings::default() };
        let link = self.link(address.clone(), Some(name), name, &around);
        (link.objection.is_none() && link.evidence.score >= Some(PAGE_MARK)).then_some(link)
    }
}
