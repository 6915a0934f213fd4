//! Steady work for the installation, and a record of all that it has acknowledged.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Weak;
use std::time::Duration;
use std::{fs, thread};

use contract::x1::{
    CheckLinks, Decide, Entry, Evidence, Find, Finds, ListSources, Report, Reports, RunSources,
    Source, Verdict, Writer,
};
use contract::{Code, Digest, LinkKind, Name, Origin};
use jiff::Timestamp;

use super::dice::Dice;
use crate::harness::{Service, Site, link, sweep};
use crate::link_health;

const SOURCES: [&str; 4] = ["north", "east", "south", "west"];

/// Each page shares half of its links with the next, so that two Trawls race for them.
const PAGE_LINKS: usize = 60;

/// A page has up to so many links that are refused. Their count tells which page a run read, whatever became of its finds.
const MARKS: usize = 5;
const REFUSED: &str = "ftp://example.org/";

/// Above the number of any link that is filed directly.
const FIRST_ON_PAGES: usize = 1_000_000;

/// Kept links that are visited again and again, and the health that each must end in.
pub const VISITED: [(&str, &str); 3] = [
    ("http://a.example.org/page", "ok"),
    ("http://a.example.org/301/new", "moved"),
    ("http://a.example.org/410", "gone"),
];

const BATCH: usize = 20;
const REST: Duration = Duration::from_millis(200);

/// The program whose failures are reported, and what it says.
pub const FAILING: &str = "billing";
const SUBJECTS: [&str; 12] = [
    "invoice", "ledger", "roster", "quote", "permit", "award", "clause", "bid", "rate", "form",
    "order", "grant",
];

#[derive(Default)]
pub struct Acknowledged {
    /// Each link that was filed directly, once, with the hub's answer.
    pub filed: BTreeMap<String, Verdict>,
    /// The links that a source has had to read.
    pub published: BTreeSet<String>,
    /// How many reports there were with each message.
    pub reports: BTreeMap<String, u64>,
    pub approved: BTreeSet<String>,
}

pub struct Load<'a> {
    site: &'a Site,
    dice: Dice,
    unapproved: Vec<String>,
    pub acknowledged: Acknowledged,
}

impl<'a> Load<'a> {
    pub fn settings() -> String {
        SOURCES.map(|name| sweep(name, &format!("{name}.html"))).concat() + &link_health::fetch()
    }

    pub fn new(site: &'a Site, dice: Dice) -> Self {
        let mut acknowledged = Acknowledged::default();
        // The link that is not kept gives the first digest something to say.
        let kept = VISITED.map(|(link, _)| link);
        for (links, flags) in [(&kept[..], " --keep"), (&["http://a.example.org/unread"], "")] {
            site.write("first.txt", links.join("\n"));
            site.json(&format!("lugger add first.txt{flags}"));
            acknowledged.published.extend(links.iter().map(|&link| link.to_owned()));
        }
        for name in SOURCES {
            publish(site, name, &mut acknowledged.published, 1);
        }
        Self { site, dice, unapproved: Vec::new(), acknowledged }
    }

    /// Proposals carry no id to make a repeat harmless, so they are made while no answer can be lost.
    pub fn propose(&mut self, count: usize) {
        let propose =
            |n| self.site.propose("site.tagline", &format!("Tools, take {n}"), "Clearer.");
        self.unapproved = (0..count).map(propose).collect();
    }

    /// Sends each kind of work, side by side, for as long as `wanted` has an owner.
    pub fn keep_up(&mut self, rough: &Service, calm: &Service, wanted: &Weak<()>) {
        let Self { site, dice, unapproved, acknowledged } = self;
        let Acknowledged { filed, published, reports, approved } = acknowledged;
        let repeat = |work: &mut dyn FnMut()| {
            work();
            while wanted.strong_count() > 0 {
                thread::sleep(REST);
                work();
            }
        };
        thread::scope(|scope| {
            scope.spawn(|| repeat(&mut || file(rough, filed)));
            scope.spawn(|| repeat(&mut || assert_eq!(rough.call("owner", &CheckLinks {}), 3)));
            scope.spawn(|| repeat(&mut || report(rough, dice, reports)));
            scope.spawn(|| {
                repeat(&mut || approved.extend(unapproved.pop().inspect(|id| approve(rough, id))));
            });
            // A request to run that came late would pass an old page off as the new one.
            repeat(&mut || renew_pages(site, calm, published));
        });
    }
}

fn file(hub: &Service, filed: &mut BTreeMap<String, Verdict>) {
    let links: Vec<_> = (filed.len()..).take(BATCH).map(link).collect();
    let find = |link: &String| Find {
        address: link.clone(),
        link: link.clone(),
        twin: Digest::of(link),
        title: "Calculator".to_owned(),
        title_by: Writer::Link,
        kind: LinkKind::Tool,
        via: "a list".to_owned(),
        entry: Entry::default(),
        evidence: Evidence::default(),
    };
    let batch = Finds {
        id: worker::random_name(),
        source: Name::fixed("add"),
        origin: Origin::SiteForm,
        rules: 1,
        finds: links.iter().map(find).collect(),
    };
    filed.extend(links.into_iter().zip(hub.call("owner", &batch)));
}

fn report(hub: &Service, dice: &mut Dice, counts: &mut BTreeMap<String, u64>) {
    // New kinds keep coming into play, and with them new tasks and alerts.
    let kinds = (counts.len() + 1).min(SUBJECTS.len());
    let mut report = || {
        let message = format!("cannot match the {}", SUBJECTS[dice.below(kinds)]);
        let report = Report::new(Name::fixed(FAILING), Code::Parse, &message, None);
        *counts.entry(message).or_default() += 1;
        Report { id: Some(worker::random_name().to_string()), ..report }
    };
    hub.call("owner", &Reports { reports: (0..BATCH).map(|_| report()).collect() });
}

fn approve(hub: &Service, id: &str) {
    hub.call("owner", &Decide { id: id.parse().expect("an id"), approve: true, shown: None });
}

/// A page is replaced after one good run of it, so that no later run can make up for a loss.
///
/// A wrong clock can start a run of the page before, which a request to run then leaves to finish.
fn renew_pages(site: &Site, hub: &Service, published: &mut BTreeSet<String>) {
    for source in hub.call("owner", &ListSources {}).into_iter().filter(has_run) {
        let mark = site.read(&format!("{}.html", source.name)).matches(REFUSED).count();
        if source.refused.values().sum::<u64>() == mark as u64 {
            publish(site, source.name.as_str(), published, mark % MARKS + 1);
        }
        let is_running = |it: &Source| it.name == source.name && it.running;
        while hub.call("owner", &ListSources {}).iter().any(is_running) {}
        hub.call("owner", &RunSources { name: Some(source.name) });
    }
}

fn publish(site: &Site, source: &str, published: &mut BTreeSet<String>, mark: usize) {
    let first = FIRST_ON_PAGES + published.len().saturating_sub(PAGE_LINKS / 2);
    let links: Vec<_> = (first..first + PAGE_LINKS).map(link).collect();
    let anchors = links.iter().map(|link| ["<a href='", link, "'>Tool</a>\n"].concat());
    let marks = (0..mark).map(|n| format!("<a href='{REFUSED}{n}'>Old</a>\n"));
    site.write("draft.html", anchors.chain(marks).collect::<String>());
    fs::rename(site.path("draft.html"), site.path(&format!("{source}.html"))).expect("a new page");
    published.extend(links);
}

/// Whether its latest run was good, and the next is a day away.
pub fn has_run(source: &Source) -> bool {
    source.error.is_none() && !source.running && source.next_run.is_some_and(is_within_a_day)
}

/// Whether a time is hours away. One that a wrong clock has set is much further.
pub fn is_within_a_day(time: Timestamp) -> bool {
    (1..=24).contains(&Timestamp::now().duration_until(time).as_hours())
}
