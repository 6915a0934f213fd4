//! The library: its settings, what it announces, and typed links.

use contract::LinkKind;
use trawl::Trawl;
use worker::Worker;

const SOURCE: &str = "[[source]]\nname = 'a'\ntool = 'sam-gov'\n";

fn new(text: &str) -> Result<Trawl, settings::Error> {
    Trawl::new(&settings::File::new("lugger.toml", text)?)
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (rest, expected) in [
        ("", "line 2: this source needs a `url` or a `file`"),
        ("url = 'a.gov'\nfile = 'f'", "line 5: a source has a `url` or a `file`, not both"),
        ("file = 'f'\nwords = []", "line 5: `words` is a setting of web-sweep, not of sam-gov"),
        ("url = 'http://localhost/'", "line 4: `url`: the host is not a name on the public"),
        ("file = 'f'\nevery = '0s'", "line 5: `every` must be at least"),
        ("file = 'f'\nexclude = ['']", "line 5: an empty pattern"),
        ("fiel = 'f'", "line 4: unknown key `fiel`"),
        (&format!("file = 'f'\n{SOURCE}file = 'g'"), "line 6: two sources are named `a`"),
    ] {
        let error = new(&format!("{SOURCE}{rest}")).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn more_sources_than_a_hub_takes_are_refused_before_it_is_asked() {
    let source = |n| format!("[[source]]\nname = 's{n}'\ntool = 'sam-gov'\nfile = 'f'\n");
    let sources = |count| new(&(0..count).map(source).collect::<String>());
    assert!(sources(1000).is_ok());
    let error = sources(1001).unwrap_err().to_string();
    assert!(error.contains("line 4002: there can be at most 1000 sources"), "{error}");
}

#[test]
fn the_rule_set_changes_with_the_settings_and_not_with_their_layout() {
    let rules = |rest: &str| new(&format!("{SOURCE}{rest}")).unwrap().profile().rules;
    assert_eq!(rules("file = 'f'"), rules("\n# A note.\nfile   = \"f\""));
    for changed in ["file = 'g'", "file = 'f'\nexclude = ['x']", "file = 'f'\nevery = '1h'"] {
        assert_ne!(rules("file = 'f'"), rules(changed), "{changed}");
    }
    assert_ne!(rules("file = 'f'"), rules("file = 'f'\n[address]\nkeep = { 'a.gov' = ['ref'] }"));
}

#[test]
fn a_typed_link_needs_neither_scheme_nor_title() {
    let trawl = new("").unwrap();
    let find = trawl.clean_typed(" www.SBA.gov/size%20tool/ ", None, "list.txt").unwrap();
    assert_eq!(find.address, "https://www.sba.gov/size%20tool");
    assert_eq!((find.title.as_str(), find.kind), ("sba.gov/size tool", LinkKind::Submission));
    let refusal = trawl.clean_typed("sba.gov", Some("CUI//SP-CTI Rates"), "").unwrap_err();
    assert_eq!(refusal.to_string(), "the text bears a CUI marking");
}
