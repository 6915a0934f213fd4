//! What the owner's pages have in common.

use maud::{Markup, Render, html};
use serde::Deserialize;

use crate::page::{Page, Section, heading};

pub(super) const INBOX: &str = "/owner/";

/// How many entries a page of a list has.
pub(super) const PAGE: usize = 50;

const TABS: [(&str, &str); 6] = [
    (INBOX, "Inbox"),
    ("/owner/proposals", "Proposals"),
    ("/owner/upload", "Upload"),
    ("/owner/sources", "Sources"),
    ("/owner/held", "Held"),
    ("/owner/tasks", "Tasks"),
];

/// The only places that a sign-in leads to, so that no link can use it to lead elsewhere.
pub(super) fn tab_or_inbox(path: &str) -> &'static str {
    TABS.iter().map(|(tab, _)| *tab).find(|tab| *tab == path).unwrap_or(INBOX)
}

/// A whole page, under the tab called `tab`.
pub(super) fn page(tab: &str, title: &str, lede: impl Render, content: impl Render) -> Markup {
    Page { title, section: Some(Section::Owner), assets: &["owner.css", "owner.js"] }.around(
        html! {
            nav.tabs.owner aria-label="Owner" {
                @for (path, label) in TABS {
                    a href=(path) aria-current=[(label == tab).then_some("page")] { (label) }
                }
            }
            (heading(title, lede))
            .stack { (content) }
            form.sign-out method="post" action="/owner/sign-out" { button.small { "Sign out" } }
        },
    )
}

pub(super) fn done(words: impl Render) -> Markup {
    html! { .notice.good.row.apart role="status" { (words) } }
}

pub(super) fn problem(words: impl Render) -> Markup {
    html! { p.notice.bad.sentence role="alert" { (words) } }
}

/// One of the links that choose between a page's lists.
pub(super) fn choice(href: &str, is_current: bool, label: impl Render) -> Markup {
    html! { a href=(href) aria-current=[is_current.then_some("true")] { (label) } }
}

pub(super) fn csv_link(href: &str) -> Markup {
    html! { a.button.small href=(href) download { "Download CSV" } }
}

pub(super) fn is_web(address: &str) -> bool {
    address.starts_with("https://") || address.starts_with("http://")
}

/// `label` as a link to another site. An item filed through `/v1` may have any scheme, and then stays text.
pub(super) fn outward(address: &str, label: impl Render) -> Markup {
    html! {
        @if is_web(address) {
            a href=(address) target="_blank" rel="noopener noreferrer" { (label) }
        } @else {
            span { (label) }
        }
    }
}

/// A place in a list that has a current half and a past one.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub(super) struct Place {
    pub(super) past: bool,
    pub(super) skip: u32,
}

impl Place {
    pub(super) fn url(self, path: &str) -> String {
        format!("{path}?past={}&skip={}", self.past, self.skip)
    }

    /// The choice between the two halves, and the download of this one.
    pub(super) fn bar(self, path: &str, labels: [&str; 2]) -> Markup {
        html! {
            .row.apart {
                nav.choices aria-label="Lists" {
                    @for (past, label) in [false, true].into_iter().zip(labels) {
                        (choice(&Self { past, skip: 0 }.url(path), past == self.past, label))
                    }
                }
                (csv_link(&format!("{path}.csv?past={}", self.past)))
            }
        }
    }

    /// The place that follows `entries` more.
    pub(super) fn after(self, entries: usize) -> Self {
        Self { skip: self.skip.saturating_add(entries.try_into().unwrap_or(u32::MAX)), ..self }
    }

    /// The links to other pages, given how many entries came of asking for one more than a page.
    pub(super) fn pager(self, path: &str, found: usize) -> Markup {
        let first = (self.skip > 0).then(|| Self { skip: 0, ..self }.url(path));
        pager(first, (found > PAGE).then(|| self.after(PAGE).url(path)))
    }
}

pub(super) fn pager(newest: Option<String>, older: Option<String>) -> Markup {
    html! {
        @if newest.is_some() || older.is_some() {
            nav.row aria-label="Pages" {
                @if let Some(href) = newest { a.button href=(href) { "Back to the newest" } }
                @if let Some(href) = older { a.button href=(href) rel="next" { "Older" } }
            }
        }
    }
}
