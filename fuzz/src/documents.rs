//! What Trawl makes of a whole document, and of an owner's vocabulary.

use std::sync::LazyLock;

use address::Rules;
use contract::MAX_TITLE_BYTES;

use crate::judge::cited::Citation;
use crate::judge::vocabulary::Vocabulary;
use crate::run::sink::{Event, FindSink};
use crate::trawl::service::Trawl;

const SOURCES: &str = "source = [
    { name = 'site', tool = 'web-sweep', file = 'x', base = 'https://www.a.gov/bids/' },
    { name = 'notices', tool = 'sam-gov', file = 'x' },
    { name = 'issues', tool = 'github-issues', file = 'x' },
]";

/// Every kind of source reads the input, as a page, a sitemap, a feed, notices or issues. What it finds can be stored.
pub fn document(bytes: &[u8]) {
    thread_local!(static TRAWL: Trawl = {
        Trawl::new(&settings::File::new("lugger.toml", SOURCES).expect("TOML")).expect("sources")
    });
    let emit = &mut |event| {
        let Event::Found(find) = event else { return };
        let title = &find.title;
        assert!(!title.trim().is_empty() && title.len() <= MAX_TITLE_BYTES, "{title:?}");
        assert!(!title.contains(char::is_control), "{title:?}");
        assert_eq!(find.twin.0, address::twin_of(&find.address));
        assert!(find.evidence.score <= Some(100));
    };
    TRAWL.with(|Trawl { rules, sources, .. }| {
        for it in sources {
            let _ = it.tool.read(bytes, &mut FindSink { rules, source: &it.source, emit });
        }
    });
}

/// The input is a vocabulary file, and also the text round a link that is judged by it.
pub fn vocabulary(text: &str) {
    static ADDRESS: LazyLock<address::Address> =
        LazyLock::new(|| Rules::default().normalize("https://a.gov/bids").expect("an address"));
    let own = toml::from_str(text).ok().and_then(|lists| Vocabulary::new(&lists).ok());
    let vocabulary = own.map(Vocabulary::over_built_in).unwrap_or_default();
    let citation = Citation { address: &ADDRESS, text: "", before: text, after: text, place: "" };
    assert!(citation.assess(&vocabulary).1.score <= Some(100));
}
