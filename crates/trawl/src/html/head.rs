//! What a page says about itself.

use lol_html::html_content::Element;

use super::attribute;
use crate::robots::Tags;

/// How many of the feeds and sitemaps that a page announces are kept.
const MAX_LISTS: usize = 8;

/// Addresses are as written, and may be relative.
#[derive(Debug, Default)]
pub(crate) struct Head {
    pub title: String,
    /// The first `<base href>`.
    pub base: Option<String>,
    /// The address that the page gives as its own.
    pub canonical: Option<String>,
    /// Where a meta refresh sends the reader.
    pub refresh: Option<String>,
    /// Its feeds and sitemaps.
    pub lists: Vec<String>,
    pub tags: Tags,
}

impl Head {
    /// Takes note of a `<base>`, a `<link>` or a `<meta>`.
    pub(super) fn add(&mut self, tag: &str, element: &Element<'_, '_>) {
        let get = |name| attribute(element, name);
        let lower = |name| get(name).unwrap_or_default().to_ascii_lowercase();
        match tag {
            "base" if self.base.is_none() => self.base = get("href"),
            "link" => match lower("rel").as_str() {
                "canonical" => self.canonical = get("href"),
                "alternate" if !lower("type").ends_with("+xml") => {}
                "alternate" | "sitemap" if self.lists.len() < MAX_LISTS => {
                    self.lists.extend(get("href"));
                }
                _ => {}
            },
            "meta" if let Some(content) = get("content") => {
                self.tags.add_meta(&lower("name"), &content);
                if self.refresh.is_none() && lower("http-equiv") == "refresh" {
                    self.refresh = refresh_target(&content).map(str::to_owned);
                }
            }
            _ => {}
        }
    }
}

/// The address in `0; URL='/next'`. A bare number of seconds only reloads the page.
fn refresh_target(content: &str) -> Option<&str> {
    /// A longer wait is a session running out, not a page that has moved.
    const MAX_SECONDS: f32 = 30.0;
    let (seconds, rest) = content.split_once([';', ','])?;
    let target = match rest.split_once('=') {
        Some((key, target)) if key.trim().eq_ignore_ascii_case("url") => target,
        _ => rest,
    };
    let is_prompt = seconds.trim().parse().is_ok_and(|seconds: f32| seconds <= MAX_SECONDS);
    Some(target.trim().trim_matches(['\'', '"'])).filter(|target| is_prompt && !target.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refresh_is_read_as_browsers_read_it() {
        for content in ["0;url=/a?b=c", "5 ; URL = '/a?b=c'", "0.5, /a?b=c"] {
            assert_eq!(refresh_target(content), Some("/a?b=c"), "{content}");
        }
        for content in ["30", "0; url=", "900; url=/expired"] {
            assert_eq!(refresh_target(content), None, "{content}");
        }
    }
}
