//! Finds the link in one cell: typed, hidden behind its text, in Markdown or in a sentence.

use address::has_scheme;
use prose::{Doubt, Field, Written, is_address, label};

#[derive(Clone, Debug, Default)]
pub(crate) struct Cell {
    /// As it was saved, which in a text file may be a formula.
    pub(crate) text: String,
    pub(crate) hidden: Option<Box<Hyperlink>>,
}

/// A link that a click on the cell follows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Hyperlink {
    pub(crate) target: String,
    /// What a formula shows in its own place.
    pub(crate) label: Option<String>,
}

impl Cell {
    pub(crate) fn new(text: String) -> Self {
        Self { text, hidden: None }
    }

    /// The text that a person sees.
    pub(crate) fn shown(&self) -> &str {
        let label = self.hidden.as_ref().and_then(|link| link.label.as_deref());
        label.unwrap_or(&self.text).trim()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.hidden.is_none() && self.text.trim().is_empty()
    }

    pub(crate) fn has_link(&self) -> bool {
        !matches!(self.link(), Ok(None))
    }

    pub(crate) fn is_link(&self) -> bool {
        matches!(self.link(), Ok(Some(Written { whole: true, .. })))
    }

    pub(crate) fn link(&self) -> Result<Option<Written<'_>>, Doubt> {
        self.link_as(Field::Address)
    }

    pub(crate) fn link_as(&self, field: Field) -> Result<Option<Written<'_>>, Doubt> {
        let text = self.shown();
        // Typing over an address leaves the old link behind it, so one written out in full wins.
        let written_out = has_scheme(text) && is_one_word(text) && !is_cut_short(text);
        match &self.hidden {
            Some(link) if !written_out && is_address(link.target.trim()) => Ok(Some(Written {
                address: link.target.trim(),
                label: label(text),
                remark: None,
                whole: true,
            })),
            _ => prose::typed(text, field),
        }
    }
}

pub(crate) fn is_one_word(text: &str) -> bool {
    !text.contains(char::is_whitespace)
}

fn is_cut_short(text: &str) -> bool {
    text.contains('…') || text.contains("...")
}
