//! Real saved documents, which are not ours to commit.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::{Ran, preview, read};

fn sample(name: &str) -> Vec<u8> {
    let folder = std::env::var_os("LUGGER_CONFORMANCE_DIR").expect("LUGGER_CONFORMANCE_DIR is set");
    read(PathBuf::from(folder).join(name))
}

/// Previews a sample, which must have no corrupt entry and give no junk.
fn sound(tool: &str, more: &str, name: &str) -> Ran {
    let ran = preview(tool, more, &sample(name));
    assert!(ran.code == Some(0) && !ran.err.contains("corrupt"), "{name}: {}", ran.err);
    for (title, link) in ran.column(1).into_iter().zip(ran.links()) {
        assert!(!link.ends_with(['.', ',', ';']) && !link.contains("&amp"), "{name}: {link}");
        let useless = ["", "null", "here", "click here", "read more", "learn more"];
        assert!(!useless.contains(&title.to_lowercase().as_str()), "{name}: {title}");
        assert!(!title.contains("&amp;") && !title.contains('\u{FFFD}'), "{name}: {title}");
    }
    ran
}

#[test]
#[ignore = "needs LUGGER_CONFORMANCE_DIR"]
fn a_real_search_reply_gives_every_attachment() {
    let ran = sound("sam-gov", "", "sam-gov/search-2026-05-16-limit100.json");
    assert_eq!(ran.column(0), ["attachment"; 251]);
    sound("sam-gov", "", "sam-gov/search-2022-07-15-limit2.json");
}

#[test]
#[ignore = "needs LUGGER_CONFORMANCE_DIR"]
fn real_descriptions_give_their_links_and_no_notice_is_taken_for_marked() {
    let ran = sound("sam-gov", "", "sam-gov/extract-2026-04-24-300rows.csv");
    assert!(!ran.err.contains("refused"), "{}", ran.err);
    assert!(ran.column(3).into_iter().collect::<BTreeSet<_>>().len() >= 50);
    assert!(ran.links().contains(&"https://dsbs.sba.gov/search/dsp_dsbs.cfm"));
    let ran = sound("sam-gov", "", "sam-gov/noticedesc-200.json");
    assert_eq!(ran.links(), ["https://sam.gov/content/home", "https://www.beta.sam.gov/"]);
}

#[test]
#[ignore = "needs LUGGER_CONFORMANCE_DIR"]
fn real_issues_without_suggestions_give_nothing() {
    for page in ["01", "08", "21"] {
        assert_eq!(sound("github-issues", "", &format!("github/issues-page{page}.json")).out, "");
    }
}

#[test]
#[ignore = "needs LUGGER_CONFORMANCE_DIR"]
fn real_pages_give_their_tools_and_no_share_buttons() {
    let index = String::from_utf8(sample("gov-pages/index.tsv")).unwrap();
    let mut tools = String::new();
    for row in index.lines().filter(|row| row.starts_with("html/")) {
        let columns: Vec<_> = row.split('\t').collect();
        let (name, base) =
            (format!("gov-pages/{}", columns[0]), format!("base = '{}'", columns[1]));
        let all = sound("web-sweep", &format!("{base}\nwords = []"), &name).out;
        assert!(!all.is_empty() && !all.contains("facebook.com/"), "{name}");
        tools += &sound("web-sweep", &base, &name).out;
    }
    for tool in ["https://sam.gov/content/opportunities", "acquisition.gov/far-smart-matrix"] {
        assert!(tools.contains(tool), "{tool}");
    }
}
