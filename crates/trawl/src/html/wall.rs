//! Recognises a page that stands in front of the one asked for, though its status says all is well.

use super::Page;
use super::tokens::{Attribute, Tag};

/// A page with more links or text than this has content of its own, whatever else is on it.
const FEW_LINKS: usize = 10;
const FEW_TEXT_BYTES: usize = 2000;

const CAPTCHA_MARKS: &[&str] = &["captcha", "cf-challenge", "cf-turnstile", "challenge-form"];
const CAPTCHA_WORDS: &[&str] =
    &["just a moment", "are you a robot", "you are human", "checking your browser"];
const PAYWALL_WORDS: &[&str] = &["subscribe to continue", "subscribers only", "subscribe to read"];
const REFUSAL_TITLES: &[&str] =
    &["access denied", "request rejected", "attention required", "forbidden", "request blocked"];
const LOGIN_TITLES: &[&str] = &["log in", "login", "log on", "logon", "sign in", "sign-in"];

/// What the markup gives away.
#[derive(Debug, Default)]
pub(super) struct Signs {
    password: bool,
    captcha: bool,
    paywall: bool,
}

fn is_bare(links: usize, text_bytes: usize) -> bool {
    links <= FEW_LINKS && text_bytes <= FEW_TEXT_BYTES
}

impl Signs {
    /// Takes note of a tag that follows this many links and this much text.
    pub(super) fn look_at(&mut self, tag: &Tag, links: usize, text_bytes: usize) {
        match tag.name() {
            b"input" => self.password |= tag.lower(Attribute::Type) == "password",
            b"div" | b"form" | b"iframe" | b"section" if is_bare(links, text_bytes) => {
                let names = [Attribute::Class, Attribute::Id, Attribute::Src];
                for name in names.map(|name| tag.lower(name)) {
                    self.captcha |= CAPTCHA_MARKS.iter().any(|mark| name.contains(mark));
                    self.paywall |= name.contains("paywall");
                }
            }
            _ => {}
        }
    }
}

impl Page {
    /// What blocks the way, if this page is only that.
    pub fn wall(&self) -> Option<&'static str> {
        let has = |text: &str, phrases: &[&str]| phrases.iter().any(|words| text.contains(words));
        let title = self.head.title.to_ascii_lowercase();
        if !(self.packed.is_empty() && is_bare(self.anchors.len(), self.text.len())) {
            return (self.signs.password && has(&title, LOGIN_TITLES)).then_some("a login");
        }
        let text = format!("{title}\n{}", self.text.to_ascii_lowercase());
        if self.signs.captcha || has(&text, CAPTCHA_WORDS) {
            Some("a CAPTCHA")
        } else if self.signs.paywall || has(&text, PAYWALL_WORDS) {
            Some("a paywall")
        } else if self.signs.password {
            Some("a login")
        } else {
            has(&title, REFUSAL_TITLES).then_some("the site's firewall")
        }
    }
}
