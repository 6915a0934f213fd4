//! Feeds a page's tags and text to a [`Listener`], allocating nothing for each and in bounded memory.
//!
//! `html5gum` runs the standard's tokenizer. This is its emitter, which keeps only what is asked for.

use std::io::{self, Read};
use std::ops::ControlFlow;

use html5gum::{Emitter, State, Tokenizer};

use super::input::Input;

/// How much is kept of a tag's or an attribute's name. None that we look for is as long.
const MAX_NAME_BYTES: usize = 32;

/// How much is kept of an attribute's value: more than any address may have, and less than a picture.
const MAX_VALUE_BYTES: usize = 16 << 10;

/// The attributes that anything reads. All others are dropped unseen.
#[derive(Clone, Copy)]
pub(super) enum Attribute {
    Alt,
    AriaHidden,
    AriaLabel,
    Charset,
    Class,
    Content,
    Href,
    HttpEquiv,
    Id,
    Name,
    Rel,
    Src,
    Title,
    Type,
}

impl Attribute {
    const COUNT: usize = Self::Type as usize + 1;

    fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"alt" => Self::Alt,
            b"aria-hidden" => Self::AriaHidden,
            b"aria-label" => Self::AriaLabel,
            b"charset" => Self::Charset,
            b"class" => Self::Class,
            b"content" => Self::Content,
            b"href" => Self::Href,
            b"http-equiv" => Self::HttpEquiv,
            b"id" => Self::Id,
            b"name" => Self::Name,
            b"rel" => Self::Rel,
            b"src" => Self::Src,
            b"title" => Self::Title,
            b"type" => Self::Type,
            _ => return None,
        })
    }
}

/// A start tag, with its name in lower case and its entities decoded.
#[derive(Default)]
pub(super) struct Tag {
    name: Vec<u8>,
    pub is_self_closing: bool,
    is_present: [bool; Attribute::COUNT],
    values: [Vec<u8>; Attribute::COUNT],
}

impl Tag {
    pub fn name(&self) -> &[u8] {
        &self.name
    }

    /// An attribute's value, without the space round it.
    pub fn get(&self, attribute: Attribute) -> Option<String> {
        let value =
            self.is_present[attribute as usize].then(|| &self.values[attribute as usize])?;
        Some(super::text::decoded(value).trim().to_owned())
    }

    /// As [`get`](Self::get) in lower case, or else nothing.
    pub fn lower(&self, attribute: Attribute) -> String {
        let mut value = self.get(attribute).unwrap_or_default();
        value.make_ascii_lowercase();
        value
    }
}

/// Takes in a page as it is read.
pub(super) trait Listener {
    /// Stops the reading, or says how what follows this tag is to be read if not as markup.
    fn open(&mut self, tag: &Tag) -> ControlFlow<(), Option<State>>;

    fn close(&mut self, _name: &[u8]) {}

    /// A piece of text, which may end in the middle of a character.
    fn text(&mut self, _text: &[u8]) {}
}

/// Reads `input` until it ends or `listener` stops. Says whether it ended outside any tag or comment.
pub(super) fn listen(input: impl Read, listener: &mut dyn Listener) -> io::Result<bool> {
    let mut in_text = false;
    let relay = Relay {
        listener,
        in_text: &mut in_text,
        is_stopped: false,
        tag: Tag::default(),
        is_end_tag: false,
        raw_element: Vec::new(),
        attribute: Vec::new(),
        slot: None,
    };
    // Whatever the page stops inside swallows this space. Otherwise it is the last text.
    let mut input = input.chain(&b" "[..]);
    Tokenizer::new_with_emitter(Input::new(&mut input), relay).next().transpose()?;
    Ok(in_text)
}

struct Relay<'a> {
    /// Not generic, because each copy of the tokenizer is 180 KiB of code.
    listener: &'a mut dyn Listener,
    in_text: &'a mut bool,
    is_stopped: bool,
    tag: Tag,
    is_end_tag: bool,
    /// The element whose end tag would end the raw text that is being read.
    raw_element: Vec<u8>,
    /// The name of an attribute, until all of it has come.
    attribute: Vec<u8>,
    /// Which of the tag's values is being read, if it is to be kept.
    slot: Option<usize>,
}

impl Relay<'_> {
    fn begin_tag(&mut self, is_end_tag: bool) {
        (*self.in_text, self.is_end_tag, self.tag.is_self_closing) = (false, is_end_tag, false);
        self.tag.name.clear();
        self.tag.is_present = [false; Attribute::COUNT];
    }

    /// Finds the attribute whose name has been read its slot. Of two with one name, the first counts.
    fn end_attribute_name(&mut self) {
        if !self.attribute.is_empty() {
            let slot = Attribute::named(&self.attribute).map(|known| known as usize);
            self.slot = slot.filter(|&slot| !self.tag.is_present[slot]);
            if let Some(slot) = self.slot {
                self.tag.is_present[slot] = true;
                self.tag.values[slot].clear();
            }
            self.attribute.clear();
        }
    }
}

fn push(kept: &mut Vec<u8>, more: &[u8], limit: usize) {
    match more {
        // The tokenizer gives many names a letter at a time, for which a copy is too slow.
        &[byte] if kept.len() < limit => kept.push(byte),
        _ => kept.extend_from_slice(&more[..more.len().min(limit - kept.len())]),
    }
}

impl Emitter for Relay<'_> {
    /// The only token is the word to stop.
    type Token = ();

    fn pop_token(&mut self) -> Option<()> {
        self.is_stopped.then_some(())
    }

    fn emit_string(&mut self, text: &[u8]) {
        *self.in_text = true;
        self.listener.text(text);
    }

    fn init_start_tag(&mut self) {
        self.begin_tag(false);
    }

    fn init_end_tag(&mut self) {
        self.begin_tag(true);
    }

    fn push_tag_name(&mut self, name: &[u8]) {
        push(&mut self.tag.name, name, MAX_NAME_BYTES);
    }

    fn set_self_closing(&mut self) {
        self.tag.is_self_closing = true;
    }

    fn init_attribute(&mut self) {
        self.end_attribute_name();
    }

    fn push_attribute_name(&mut self, name: &[u8]) {
        push(&mut self.attribute, name, MAX_NAME_BYTES);
    }

    fn push_attribute_value(&mut self, value: &[u8]) {
        self.end_attribute_name();
        if let Some(slot) = self.slot {
            push(&mut self.tag.values[slot], value, MAX_VALUE_BYTES);
        }
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        self.end_attribute_name();
        if self.is_end_tag {
            self.listener.close(&self.tag.name);
            return None;
        }
        let next = self.listener.open(&self.tag);
        self.is_stopped = next.is_break();
        next.continue_value()?.inspect(|_| self.raw_element.clone_from(&self.tag.name))
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        self.is_end_tag && self.tag.name == self.raw_element
    }

    fn init_comment(&mut self) {
        *self.in_text = false;
    }

    fn init_doctype(&mut self) {
        *self.in_text = false;
    }

    fn init_processing_instruction(&mut self) {
        *self.in_text = false;
    }

    fn should_emit_errors(&mut self) -> bool {
        false
    }

    fn emit_current_comment(&mut self) {}
    fn emit_current_doctype(&mut self) {}
    fn emit_current_processing_instruction(&mut self) {}
    fn emit_eof(&mut self) {}
    fn emit_error(&mut self, _: html5gum::Error) {}
    fn push_comment(&mut self, _: &[u8]) {}
    fn push_doctype_name(&mut self, _: &[u8]) {}
    fn push_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn push_processing_instruction_data(&mut self, _: &[u8]) {}
    fn push_processing_instruction_target(&mut self, _: &[u8]) {}
    fn set_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn set_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn set_force_quirks(&mut self) {}
    fn set_last_start_tag(&mut self, _: Option<&[u8]>) {}
}
