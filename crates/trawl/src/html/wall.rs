//! Recognises a page that stands in front of the one asked for, though its status says all is well.

use lol_html::html_content::Element;

use super::Page;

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

impl Page {
    fn is_bare(&self) -> bool {
        self.packed.is_empty()
            && self.anchors.len() <= FEW_LINKS
            && self.text.len() <= FEW_TEXT_BYTES
    }

    pub(super) fn look_for_wall(&mut self, tag: &str, element: &Element<'_, '_>) {
        let lower = |name| element.get_attribute(name).unwrap_or_default().to_ascii_lowercase();
        match tag {
            "input" => self.signs.password |= lower("type") == "password",
            "div" | "form" | "iframe" | "section" if self.is_bare() => {
                let names = ["class", "id", "src"].map(lower).join(" ");
                self.signs.captcha |= CAPTCHA_MARKS.iter().any(|mark| names.contains(mark));
                self.signs.paywall |= names.contains("paywall");
            }
            _ => {}
        }
    }

    /// What blocks the way, if this page is only that.
    pub fn wall(&self) -> Option<&'static str> {
        let has = |text: &str, phrases: &[&str]| phrases.iter().any(|words| text.contains(words));
        let title = self.head.title.to_ascii_lowercase();
        if !self.is_bare() {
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
