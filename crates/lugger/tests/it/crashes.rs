//! SIGKILL and damaged files lose nothing and double nothing.

use std::fs;

use crate::harness::{Relay, Site, assert_recorded_once, list, page, sweep, text, trawl_work};

const LINKS: usize = 5000;

/// More than the verdicts on 1,000 links take up, and less than those on 2,000.
const ANSWER_BYTES: usize = 45_000;

#[test]
fn killing_the_hub_and_then_trawl_leaves_each_link_one_id_and_no_gaps() {
    let site = Site::new(&format!("callers = 'callers.json'\n{}", sweep("agency", "page.html")));
    site.write("page.html", page(LINKS));
    site.admit_trawl();
    let relay = Relay::start();

    let hub = site.serve("lugger hub");
    relay.open(&site.hub(), ANSWER_BYTES);
    let trawl = site.start(&trawl_work(&relay.url));
    relay.await_silence();
    hub.kill();
    let at_first_kill = site.json("lugger items").len();

    let _hub = site.serve("lugger hub");
    relay.open(&site.hub(), ANSWER_BYTES + ANSWER_BYTES / 2);
    relay.await_silence();
    trawl.kill();
    let at_second_kill = site.json("lugger items").len();
    assert!(
        0 < at_first_kill && at_first_kill < at_second_kill && at_second_kill < LINKS,
        "both kills must fall within the run: {at_first_kill}, {at_second_kill}"
    );

    site.run(&(trawl_work(&site.hub()) + " --once")).succeeded();
    assert_recorded_once(&site.json("lugger items"), LINKS);
    assert_eq!(site.json("lugger status")[0]["stopped_count"], 0);
}

#[test]
fn add_carries_on_when_its_hub_is_killed_and_comes_back_on_another_port() {
    let site = Site::new("");
    let hub = site.serve("lugger hub");
    let mut add = site.start("lugger add - --json");
    add.feed(list(1..=1000));
    add.await_output("PA-1000");
    hub.kill();
    add.feed(list(1001..=2000));
    add.await_output("trying again");

    let _hub = site.serve("lugger hub");
    assert!(add.wait().json().iter().all(|row| row["verdict"] == "new"));
    assert_recorded_once(&site.json("lugger items"), 2000);
}

#[test]
fn a_corrupt_spool_entry_is_set_aside_and_reported_and_blocks_nothing() {
    let site = Site::new(&sweep("agency", "page.html"));
    site.write("page.html", page(3));
    site.write(".lugger/spool/trawl/0000000000000001.entry", "torn");

    site.run("lugger up --once").succeeded();

    assert_recorded_once(&site.json("lugger items"), 3);
    let [task] = &site.json("lugger tasks")[..] else { panic!("expected one task") };
    assert!(text(&task["pattern"]).contains("set aside"), "{task}");
    let aside = fs::read_dir(site.path(".lugger/spool/trawl/aside")).unwrap();
    let kept: Vec<_> = aside.map(|entry| fs::read(entry.unwrap().path()).unwrap()).collect();
    assert_eq!(kept, [b"torn"]);
}
