//! Known spellings, limits and settings.

use address::{MAX_BYTES, Refusal, Rule, Rules};

use crate::{accepted, assert_settled, normalize, rows};

fn wrap(target: &str) -> String {
    let escaped: String = url::form_urlencoded::byte_serialize(target.as_bytes()).collect();
    format!("https://www.google.com/url?q={escaped}")
}

fn padded(start: &str, bytes: usize) -> String {
    start.to_owned() + &"a".repeat(bytes - start.len())
}

#[test]
fn each_spelling_gives_its_canonical_address_and_link_and_names_its_rules() {
    for [found, canonical, link, rules] in rows(include_str!("fixtures/accepted.tsv")) {
        let canonical = if canonical == "=" { found } else { canonical };
        let link = if link == "=" { canonical } else { link };
        let address = accepted(found);
        assert_eq!((address.canonical(), address.link()), (canonical, link), "from {found}");
        let applied: Vec<_> = address.applied().map(Rule::name).collect();
        assert_eq!(applied.join(" "), rules.trim_start_matches('-'), "from {found}");
        assert_settled(&address);
    }
}

#[test]
fn wrappers_open_only_on_their_own_hosts() {
    for [found, link] in rows(include_str!("fixtures/wrapped.tsv")) {
        let address = accepted(found);
        assert_eq!(address.link(), link, "from {found}");
        let unwrapped = address.applied().any(|rule| rule.name().starts_with("unwrap-"));
        assert_eq!(unwrapped, found != link, "from {found}");
        assert_settled(&address);
    }
}

#[test]
fn each_refusal_names_its_cause() {
    for [found, refusal] in rows(include_str!("fixtures/refused.tsv")) {
        assert_eq!(format!("{:?}", normalize(found).expect_err(found)), refusal, "from {found}");
    }
}

#[test]
fn typed_text_is_an_address_only_when_it_names_a_real_domain() {
    for [typed, expected] in rows(include_str!("fixtures/typed.tsv")) {
        let outcome = match Rules::default().normalize_typed(typed) {
            Ok(address) => address.link().to_owned(),
            Err(refusal) => format!("{refusal:?}"),
        };
        assert_eq!(outcome, expected, "from {typed}");
    }
}

#[test]
fn the_length_limit_holds_as_found_and_once_escaped() {
    assert_settled(&accepted(&padded("https://quillon.gov/", MAX_BYTES)));
    for too_long in [
        padded("https://quillon.gov/", MAX_BYTES + 1),
        padded("https://quillon.gov/?utm_id=", MAX_BYTES + 1),
        padded("https://quillon.gov/é", MAX_BYTES),
    ] {
        assert_eq!(normalize(&too_long).unwrap_err(), Refusal::TooLong);
    }
}

#[test]
fn a_link_that_outgrows_the_limit_loses_its_fragment_first() {
    let address = accepted(&padded("https://quillon.gov/a/#é", MAX_BYTES));
    assert_eq!(address.link(), "https://quillon.gov/a/");
    let address = accepted(&(padded("https://quillon.gov/ ", MAX_BYTES - 2) + "//"));
    assert_eq!(address.link(), address.canonical());
}

#[test]
fn a_long_wrapper_is_judged_by_its_target() {
    let target = padded("https://quillon.gov/", MAX_BYTES);
    assert_eq!(accepted(&wrap(&target)).link(), target);
    let oversized = padded(&(wrap(&target) + "&usg="), 4 * MAX_BYTES + 1);
    for too_long in [wrap(&(target + "a")), oversized] {
        assert_eq!(normalize(&too_long).unwrap_err(), Refusal::TooLong);
    }
}

#[test]
fn wrappers_nest_eight_deep_and_no_deeper() {
    let nested = (0..8).fold("https://quillon.gov/".to_owned(), |inner, _| wrap(&inner));
    assert_eq!(accepted(&nested).host(), "quillon.gov");
    assert_eq!(normalize(&wrap(&nested)).unwrap_err(), Refusal::TooManyWrappers);
}

#[test]
fn the_key_is_the_sha256_of_the_canonical_address() {
    let key = accepted("https://Quillon.gov/a/#b").key();
    assert_eq!(
        hex::encode(key),
        "95d589b7d9b3fc37a80a7c4c2e6bb965d9f8eddde3a8a5cc8e8af09f973976d3"
    );
}

#[test]
fn twins_differ_only_in_scheme_or_a_leading_www() {
    let twin = |text| accepted(text).twin();
    let original = twin("https://quillon.gov/a");
    assert_eq!(twin("http://quillon.gov/a/"), original);
    assert_eq!(twin("http://WWW.quillon.gov./a"), original);
    for other in ["https://www2.quillon.gov/a", "https://quillon.gov:81/a", "https://quillon.gov/b"]
    {
        assert_ne!(twin(other), original, "{other}");
    }
}

#[test]
fn a_kept_parameter_stays_on_its_own_site_only() {
    let rules: Rules = toml::from_str(r#"keep = { "WWW.Quillon.gov" = ["Ref"] }"#).unwrap();
    for (host, query) in
        [("quillon.gov", "?ref=7"), ("www.quillon.gov", "?ref=7"), ("buy.quillon.gov", "")]
    {
        let address = rules.normalize(&wrap(&format!("https://{host}/?ref=7&gclid=x"))).unwrap();
        assert_eq!(address.canonical(), format!("https://{host}/{query}"));
    }
}

#[test]
fn a_mistake_in_the_settings_is_named() {
    for (settings, cause) in [
        ("kept = {}", "unknown field `kept`"),
        (r#"keep = { "https://quillon.gov" = ["ref"] }"#, "is not a host name"),
        (r#"keep = { "*.quillon.gov" = ["ref"] }"#, "is not a host name"),
    ] {
        let error = toml::from_str::<Rules>(settings).unwrap_err();
        assert!(error.message().contains(cause), "{error}");
    }
}

#[test]
fn a_byte_order_mark_is_no_part_of_an_address() {
    assert_eq!(accepted("\u{FEFF}https://a.gov/x").link(), "https://a.gov/x");
}
