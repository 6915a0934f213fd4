//! The pages on which a visitor suggests a link or an edit.

use axum::extract::State;
use contract::caller::CONN;
use contract::x1::GetElements;
use contract::{EditKind, MAX_TITLE_BYTES};
use maud::{Markup, html};

use crate::App;
use crate::failure::Failure;
use crate::page::{Page, Section, empty, heading};

pub(super) async fn suggest(State(app): State<App>) -> Markup {
    let assets = &["visitor.css", "suggest.js"];
    let page = Page { title: "Suggest a link", section: Some(Section::Suggest), assets };
    let cap = app.hub.settings().daily_cap;
    page.around(html! {
        (heading(page.title, "Know a public calculator, template or guide that helps with government contracts? You need no account."))
        .beside {
            .stack {
                (without_script())
                form #suggest .card.stack {
                    .field {
                        label for="address" { "Link" }
                        input #address name="address" required inputmode="url" autocomplete="off" autocapitalize="none"
                            spellcheck="false" placeholder="agency.gov/rate-calculator" aria-describedby="address-hint";
                        span #address-hint .hint { "A bare domain will do, and so will a sentence with the link in it." }
                    }
                    .field {
                        label for="title" { "What is it called? " span.hint { "Optional" } }
                        input #title name="title" maxlength=(MAX_TITLE_BYTES) autocomplete="off";
                    }
                    // Being hidden keeps autofill, the keyboard and screen readers away. A robot sees a field.
                    input name="comment" hidden tabindex="-1" autocomplete="off";
                    .row {
                        // Its script enables it. Without one, what was typed would go into the address bar.
                        button.primary disabled { "Suggest this link" }
                        progress hidden aria-label="Proof of work" {}
                    }
                    #answer role="status" {}
                }
            }
            aside {
                h2 { "What happens next" }
                ol.steps {
                    li { "Your browser solves a small puzzle, which keeps robots out. It takes a moment." }
                    li { "The link is cleaned of tracking and given a permanent id, unless it has one already." }
                    li { "The owner looks at it. Nothing that you type is public before then." }
                }
                p.hint { "Links and edits together are limited to " (cap) " a day. Send nothing that is marked or proprietary." }
            }
        }
    })
}

pub(super) async fn edit(State(app): State<App>) -> Result<Markup, Failure> {
    let texts = app.hub.call(CONN, GetElements {}).await?;
    let elements = &app.hub.settings().ownership.elements;
    let assets = &["visitor.css", "edit.js"];
    let page = Page { title: "Propose an edit", section: Some(Section::Edit), assets };
    Ok(page.around(html! {
        (heading(page.title, "Press ✎ beside what should change. The owner decides, and you can watch your edit go live from here."))
        @if elements.is_empty() {
            (empty("Nothing is open to edits yet", "The owner chooses what can be edited, in the ownership map."))
        } @else {
            .stack {
                (without_script())
                ul.list.elements {
                    @for (target, element) in elements {
                        @let text = texts.get(target);
                        @let is_request = element.kind == EditKind::Issue.as_str();
                        li {
                            h2 data-edit=(target) data-edit-text=(text.map_or("", String::as_str)) data-edit-request[is_request] {
                                code { (target) }
                            }
                            @match text {
                                Some(text) => p.current { (text) },
                                None if is_request => p.hint { "Describe what should change, and it goes to the owner as a request." },
                                None => p.hint { "Its present text is not known here." },
                            }
                        }
                    }
                }
            }
        }
    }))
}

fn without_script() -> Markup {
    html! {
        noscript {
            p.notice.warn {
                "Sending needs JavaScript: your browser solves a small puzzle in place of a sign-in. "
                "Turn it on for this site, and reload the page."
            }
        }
    }
}
