//! A whole run over real saved documents.

use std::collections::HashSet;
use std::fs;

use crate::harness::{Site, text};

const DOCUMENTS: [(&str, &str); 6] = [
    ("sam-gov", "sam-gov/search-2026-05-16-limit100.json"),
    ("sam-gov", "sam-gov/search-2022-07-15-limit2.json"),
    ("sam-gov", "sam-gov/extract-2026-04-24-300rows.csv"),
    ("github-issues", "github/issues-page01.json"),
    ("github-issues", "github/issues-page08.json"),
    ("github-issues", "github/issues-page21.json"),
];

/// A source for each saved reply and page.
fn settings() -> String {
    let data = std::env::var("LUGGER_CONFORMANCE_DIR").expect("LUGGER_CONFORMANCE_DIR");
    let source = |tool: &str, file: &str| {
        let name = file.rsplit('/').next().unwrap_or(file);
        format!("[[source]]\nname = '{name}'\ntool = '{tool}'\nfile = '{data}/{file}'\n")
    };
    let index = fs::read_to_string(format!("{data}/gov-pages/index.tsv")).expect("the index");
    let pages = index.lines().filter(|row| row.starts_with("html/")).map(|row| {
        let cells: Vec<_> = row.split('\t').collect();
        source("web-sweep", &format!("gov-pages/{}", cells[0]))
            + &format!("base = '{}'\n", cells[1])
    });
    DOCUMENTS.iter().map(|(tool, file)| source(tool, file)).chain(pages).collect()
}

#[test]
#[ignore = "needs LUGGER_CONFORMANCE_DIR"]
fn real_documents_are_recorded_once_and_always_under_the_same_ids() {
    let (site, fresh) = (Site::new(&settings()), Site::new(&settings()));
    site.run("lugger up --once").succeeded();

    for source in site.json("lugger sources") {
        assert!(source["last_success"].is_string() && source["error"].is_null(), "{source}");
    }
    let items = site.json("lugger items");
    let from =
        |prefix| items.iter().filter(|item| text(&item["source"]).starts_with(prefix)).count();
    assert!(from("search-2026") >= 251, "the reply has 251 attachments");
    assert!(from("extract") > 0 && from("usa-gov") > 0);
    assert_eq!(from("issues"), 0);
    let addresses: HashSet<_> = items.iter().map(|item| text(&item["address"])).collect();
    assert_eq!(addresses.len(), items.len());

    for site in [site, fresh] {
        site.run("lugger up --once").succeeded();
        assert_eq!(site.json("lugger items"), items);
    }
}
