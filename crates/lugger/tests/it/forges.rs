//! Tasks and edits between a real hub, real Bellbuoys and a real forge.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::time::Duration;

use contract::x1::{Report, Reports};
use contract::{Code, Digest, Name};
use serde_json::{Value, json};

use crate::harness::{Gitea, Receiver, Relay, Running, Site, column, eventually, text};

const CALLERS: &str = "callers = 'callers.json'\n";
pub const UNCAPPED: &str = "new_tasks_per_hour = 0\n\
                        [[alert]]\nkind = 'webhook'\nurl_env = 'ALERT_URL'\nper_hour = 0\n";

const ROUNDS: usize = 20;
const REPORTS_PER_ROUND: usize = 500;

/// The rounds in which forge and webhook are both out of reach.
const OUTAGE: std::ops::Range<usize> = 4..7;

/// One of 100 kinds of failure, which come into play one after another.
fn report(n: usize) -> Report {
    const WORDS: [&str; 10] = [
        "invoice", "ledger", "roster", "quote", "permit", "award", "clause", "bid", "rate", "form",
    ];
    let kind = usize::from(Digest::of(n.to_string()).0[0]) % (1 + n / 50).min(100);
    let message = format!("cannot match {} with {} in row {n}", WORDS[kind / 10], WORDS[kind % 10]);
    Report::new(Name::fixed("billing"), Code::Parse, &message, None)
}

pub fn shown_count(text: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix("- Occurrences: "))?.parse().ok()
}

/// `reach` puts the forge in or out of reach, and `tasks` reads the text of each task in it.
fn storm(mut site: Site, reach: impl Fn(&Site, bool), tasks: impl Fn(&Site) -> Vec<String>) {
    let (receiver, webhook) = (Receiver::start(), Relay::start());
    site.set("ALERT_URL", &webhook.url);
    site.write("callers.json", r#"{"callers": {"buoy": "bellbuoy"}}"#);
    site.write("token", "buoy");
    let _hub = site.serve("lugger hub");
    let hub = site.hub();
    let start = |n| {
        site.start(&format!(
            "bellbuoy serve --muster-url {hub} --token-file token --spool spool-{n}"
        ))
    };

    let mut bellbuoys = Vec::<Running>::new();
    for round in 0..ROUNDS {
        if [0, OUTAGE.start, OUTAGE.end].contains(&round) {
            bellbuoys.clear();
            let is_up = !OUTAGE.contains(&round);
            reach(&site, is_up);
            webhook.open(&receiver.url, if is_up { usize::MAX } else { 0 });
            bellbuoys.extend([0, 1].map(start));
        }
        let numbers = round * REPORTS_PER_ROUND..(round + 1) * REPORTS_PER_ROUND;
        site.call(&Reports { reports: numbers.map(report).collect() });
        // The pause only chooses the moment of the kill. Nothing depends on its length.
        let [victim, pause, ..] = Digest::of(format!("round {round}")).0.map(usize::from);
        std::thread::sleep(Duration::from_millis(pause as u64));
        let killed = bellbuoys.remove(victim % 2);
        killed.kill();
        bellbuoys.insert(victim % 2, start(victim % 2));
    }

    let counts = || tasks(&site).iter().filter_map(|it| shown_count(it)).collect::<Vec<_>>();
    let mut alerts = BTreeSet::new();
    eventually("every report is shown and every alert sent", || {
        std::thread::sleep(Duration::from_millis(250));
        alerts.extend(receiver.ids());
        alerts.len() >= 100 && counts().iter().sum::<u64>() >= 10_000
    });
    let counts = counts();
    assert_eq!((counts.len(), counts.iter().sum::<u64>(), alerts.len()), (100, 10_000, 100));
    assert_eq!(site.json("lugger tasks").len(), 100);
}

#[test]
fn a_storm_with_kills_and_an_outage_ends_exact_on_git() {
    let reach = |site: &Site, is_up: bool| {
        let (repos, aside) = (site.path("repos"), site.path("aside"));
        if !is_up {
            fs::create_dir_all(&repos).unwrap();
            fs::rename(&repos, &aside).and_then(|()| fs::write(&repos, "in the way")).unwrap();
        } else if aside.exists() {
            fs::remove_file(&repos).and_then(|()| fs::rename(&aside, &repos)).unwrap();
        }
    };
    let tasks = |site: &Site| {
        let script = "cd repos/billing.git && git grep -h '^- Occurrences' \
                      $(git for-each-ref --format='%(refname)' refs/heads/task) -- || true";
        site.shell(script).lines().map(str::to_owned).collect()
    };
    storm(Site::new(&format!("{CALLERS}[forge]\npath = 'repos'\n{UNCAPPED}")), reach, tasks);
}

#[test]
#[ignore = "needs Gitea: see .ci/services/gitea.sh"]
fn a_storm_with_kills_and_an_outage_ends_exact_on_gitea() {
    let (gitea, relay) = (Gitea::with_repo("billing"), Relay::start());
    let mut site = Site::new(&format!("{CALLERS}{}{UNCAPPED}", gitea.settings(&relay.url)));
    site.set("FORGE_TOKEN", &gitea.token);
    let reach = |_: &Site, is_up| relay.open(&gitea.url, if is_up { usize::MAX } else { 0 });
    let tasks = |_: &Site| {
        let pages =
            (1..=3).map(|page| gitea.get(&format!("issues?state=all&limit=50&page={page}")));
        let issues = pages.flat_map(|page| page.as_array().cloned().unwrap_or_default());
        // An issue that is opened between two pages pushes another onto both.
        let by_number = issues.map(|it| (it["number"].as_u64(), text(&it["body"]).to_owned()));
        by_number.collect::<BTreeMap<_, _>>().into_values().collect()
    };
    storm(site, reach, tasks);
}

#[test]
#[ignore = "needs Gitea: see .ci/services/gitea.sh"]
fn an_edit_becomes_a_pull_request_on_gitea_and_is_live_once_merged() {
    let gitea = Gitea::with_repo("site");
    let mut site = Site::editable(&gitea.settings(&gitea.url));
    site.set("FORGE_TOKEN", &gitea.token);
    let content = site.shell("base64 -w0 seed/site/data/tools.json");
    assert!(gitea.post("contents/data/tools.json", &json!({"content": content})));
    assert!(gitea.post("issues", &json!({"title": "Unrelated"})));
    let statuses = || json!(column(&site.json("lugger proposals"), "status"));

    let hub = site.serve("lugger hub");
    let ids = ["Adds overhead.", "Not wanted."]
        .map(|change| site.propose("tools.rates.description", change, "fixes #1\n```\ncloses #1"));
    hub.terminate().succeeded();
    for id in &ids {
        site.run(&format!("lugger approve {id}")).succeeded();
    }
    site.run("lugger up --once").succeeded();
    assert_eq!(statuses(), json!(["building", "building"]));
    let pull = gitea.get("pulls/2");
    assert_eq!((&pull["head"]["ref"], &pull["additions"]), (&json!("edit/EP-0001"), &json!(1)));

    let merge = json!({"Do": "squash", "delete_branch_after_merge": true});
    eventually("Gitea is ready to merge", || gitea.post("pulls/2/merge", &merge));
    site.run("lugger up --once").succeeded();
    assert_eq!(statuses(), json!(["live", "building"]));
    assert_eq!(gitea.get("issues/1")["state"], "open");
    assert_eq!(gitea.get("issues/1/timeline").as_array().map_or(0, Vec::len), 0);
}

#[test]
fn a_task_is_closed_from_either_side_and_a_newer_failure_reopens_it_unless_muted() {
    let site = Site::new("[forge]\npath = 'else where'");
    let settle = || -> Value {
        site.run("lugger up --once").succeeded();
        site.json("lugger tasks").remove(0)
    };
    let fail = || {
        let hub = site.serve("lugger hub");
        site.call(&Reports { reports: vec![report(0)] });
        hub.terminate().succeeded();
        settle()
    };
    let id = text(&fail()["fingerprint"])[..12].to_owned();
    let shown = || {
        let listed = site.run("lugger tasks").succeeded();
        site.shell(&listed[listed.find("git -C").expect(&listed)..])
    };

    assert_eq!(site.json(&format!("lugger tasks close {id}"))[0]["open"], false);
    settle();
    assert!(shown().contains("Status: closed"));
    assert_eq!(fail()["open"], true);
    assert!(shown().contains("Status: open"));

    site.shell(&format!("git -C 'else where/billing.git' branch -D task/{id}"));
    assert_eq!(settle()["open"], false);
    site.run(&format!("lugger tasks mute {id}")).succeeded();
    assert_eq!(fail()["open"], false);
    site.run(&format!("lugger tasks unmute {id}")).succeeded();
    assert_eq!(fail()["open"], true);
    assert_eq!(shown_count(&shown()), Some(4));
    site.run("lugger tasks close 000000000000").failed(1, &["no task 000000000000"]);
}
