//! The public list of items.

use contract::caller::OWNER;
use contract::x1::{Find, Finds, MarkItems};
use contract::{Digest, LinkKind, Mark, Name, Origin};

use crate::harness::Portal;

/// Records an item for each title, and marks them all. A title that ends in `.pdf` is an attachment.
async fn record(portal: &Portal, mark: Mark, titles: &[impl AsRef<str>]) {
    let find = |title: &str| {
        let link = format!("https://a.gov/{:.8}", Digest::of(title).to_string());
        let kind = if title.contains(".pdf") { LinkKind::Attachment } else { LinkKind::Tool };
        let (twin, via) = (Digest::of(&link), "a test".to_owned());
        Find { address: link.clone(), link, twin, title: title.into(), kind, via }
    };
    let finds = titles.iter().map(|title| find(title.as_ref())).collect();
    let (id, source) = (worker::random_name(), Name::fixed("agency"));
    let batch = Finds { id, source, origin: Origin::WebSweep, rules: 1, finds };
    let ids =
        portal.hub.call(OWNER, batch).await.expect("verdicts").iter().map(|it| it.id).collect();
    portal.hub.call(OWNER, MarkItems { ids, mark }).await.expect("marks");
}

async fn titles(portal: &Portal, path: &str) -> Vec<String> {
    let page = portal.page(path).await;
    page.split("<bdi>").filter_map(|rest| Some(rest.split_once("</bdi>")?.0.to_owned())).collect()
}

#[tokio::test]
async fn only_kept_items_show_however_they_are_asked_for() {
    let portal = Portal::start().await;
    assert!(portal.page("/").await.contains("No tools are listed yet"));
    for mark in [Mark::New, Mark::Dismissed, Mark::Kept] {
        record(&portal, mark, &[format!("Rates {mark}")]).await;
    }
    for path in ["/", "/?q=rates", "/?mark=new&attachments=on", "/?after=nonsense&q=%00"] {
        assert_eq!(titles(&portal, path).await, ["Rates kept"], "{path}");
    }
    assert!(portal.page("/?q=PA-0001").await.contains("Nothing matches"));
}

#[tokio::test]
async fn attachments_show_only_when_asked_for() {
    let portal = Portal::start().await;
    record(&portal, Mark::Kept, &["Rates", "Annex.pdf"]).await;
    assert_eq!(titles(&portal, "/").await, ["Rates"]);
    assert_eq!(titles(&portal, "/?attachments=on").await, ["Annex.pdf", "Rates"]);
    assert_eq!(titles(&portal, "/?q=pa-0002").await, ["Annex.pdf"]);
}

#[tokio::test]
async fn the_pages_of_a_search_hold_each_match_once() {
    let portal = Portal::start().await;
    let all: Vec<_> = (0..200).map(|n| format!("{} {n}", ["R&D", "Other"][n % 2])).collect();
    record(&portal, Mark::Kept, &all).await;
    let (mut next, mut seen) = (Some("/?q=R%26D".to_owned()), Vec::new());
    while let Some(path) = next {
        seen.push(titles(&portal, &path).await);
        let page = portal.page(&path).await;
        let href =
            page.split_once(r#"rel="next" href=""#).and_then(|(_, rest)| rest.split_once('"'));
        next = href.map(|(href, _)| href.replace("&amp;", "&"));
    }
    let expected: Vec<_> = (0..200).step_by(2).rev().map(|n| format!("R&amp;D {n}")).collect();
    assert_eq!(seen, [&expected[..50], &expected[50..]]);
}

#[tokio::test]
async fn a_hostile_title_or_search_stays_text() {
    let portal = Portal::start().await;
    record(&portal, Mark::Kept, &["\"></a><script>alert(1)</script>"]).await;
    let page = portal.page("/?q=%22%3E%3C/a%3E%3Cscript%3E").await;
    assert!(page.contains("<bdi>&quot;&gt;&lt;/a&gt;&lt;script&gt;alert(1)"));
    assert!(!page.contains("<script>"));
}
