//! Where a sub-tool puts what it finds.

use std::borrow::Cow;

use address::{Address, Rules};
use contract::LinkKind;
use contract::x1::{Failure, Find};

use crate::config::Source;
use crate::{Refusal, clean};

/// What became of one link or entry.
#[derive(Debug)]
pub(crate) enum Event {
    Found(Find),
    /// It may not be recorded. Only the reason is kept.
    Refused(Refusal),
    /// It is a good address, but not one that is wanted.
    LeftOut {
        link: String,
        why: &'static str,
    },
    /// An entry is corrupt. The rest of its document goes on.
    Flawed(Failure),
    /// Something that the operator should know, as a fixed sentence to be counted.
    Noted(Cow<'static, str>),
}

impl Event {
    pub fn is_wanted(&self, explains: bool) -> bool {
        explains || !matches!(self, Self::LeftOut { .. })
    }
}

/// A source's settings, and the way out for its events.
pub(crate) struct Harvest<'a> {
    pub rules: &'a Rules,
    pub source: &'a Source,
    pub emit: &'a mut dyn FnMut(Event),
}

impl Harvest<'_> {
    /// Passes a link on, if the source's patterns and the screen allow it.
    pub fn offer(&mut self, address: &Address, title: &str, kind: LinkKind, via: &str) {
        if self.source.scope.admits(address) {
            let find = clean::find(address, title, kind, via);
            (self.emit)(find.map_or_else(Event::Refused, Event::Found));
        } else {
            self.leave_out(address, "outside `include`, or inside `exclude`");
        }
    }

    pub fn refuse(&mut self, refusal: Refusal) {
        (self.emit)(Event::Refused(refusal));
    }

    pub fn leave_out(&mut self, address: &Address, why: &'static str) {
        (self.emit)(Event::LeftOut { link: address.link().to_owned(), why });
    }

    /// Runs the work on one entry, whose failure is its own.
    pub fn entry(&mut self, work: impl FnOnce(&mut Self) -> Result<(), Failure>) {
        if let Err(failure) = work(self) {
            (self.emit)(Event::Flawed(failure));
        }
    }
}
