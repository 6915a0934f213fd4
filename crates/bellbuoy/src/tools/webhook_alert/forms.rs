//! The request that each kind of target takes.

use serde_json::{Value, json};

use super::notice::Notice;
use crate::alert::{Kind, Post};

/// Discord's flag that hides link previews.
const SUPPRESS_EMBEDS: u8 = 4;

/// People get the `notice`, and programs the `event`.
pub(super) fn post(kind: Kind, notice: &Notice, event: impl FnOnce() -> Value) -> Post {
    let body = match kind {
        Kind::Ntfy => return ntfy(notice),
        Kind::Webhook => event(),
        Kind::Slack => slack(notice),
        Kind::Discord => discord(notice),
    };
    Post { headers: vec![("content-type", "application/json".into())], body: body.to_string() }
}

/// Plain text with headers, since JSON that is sent to a topic's address is shown as it is.
fn ntfy(Notice { title, quoted, remark, link, urgent, .. }: &Notice) -> Post {
    let headers = vec![
        ("content-type", "text/plain; charset=utf-8".into()),
        ("title", title.clone()),
        ("priority", if *urgent { "high" } else { "default" }.into()),
        ("tags", if *urgent { "rotating_light" } else { "bell" }.into()),
        ("click", link.clone()),
    ];
    let lines: Vec<_> = quoted.iter().chain([remark, link]).map(String::as_str).collect();
    Post { headers, body: lines.join("\n") }
}

fn slack(notice @ Notice { title, remark, link, label, .. }: &Notice) -> Value {
    let escape = |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let (quoted, link) = (escape(&code_block(notice)), escape(link));
    json!({"text": format!("*{title}*\n{quoted}{remark} <{link}|{label}>"), "unfurl_links": false})
}

fn discord(notice @ Notice { title, remark, link, label, .. }: &Notice) -> Value {
    json!({
        "content": format!("**{title}**\n{}{remark} [{label}](<{link}>)", code_block(notice)),
        "allowed_mentions": {"parse": []},
        "flags": SUPPRESS_EMBEDS,
    })
}

/// The quoted lines in a fence that they cannot close, with no mention left whole.
fn code_block(notice: &Notice) -> String {
    let text = notice.quoted.join("\n").replace('`', "'").replace('@', "@\u{200b}");
    if text.is_empty() { text } else { format!("```\n{text}\n```\n") }
}
