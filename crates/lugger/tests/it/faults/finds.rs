//! Runs of faults that once did harm, each played out step by step.

use std::fs;

use contract::x1::{Call, Finds};

use super::dice::Tally;
use super::fleet::entries;
use super::meddler::{Line, Meddler};
use crate::harness::{Site, assert_recorded_once, eventually, page, sweep};

#[test]
fn a_kill_just_after_an_entry_is_set_aside_does_not_let_its_run_pass_for_whole() {
    let site = Site::new(&format!("callers = 'callers.json'\n{}", sweep("agency", "page.html")));
    site.write("page.html", page(3));
    site.write("callers.json", r#"{"callers": {"secret": "trawl"}}"#);
    site.write("token", "secret");
    let work = |hub| format!("trawl work --muster-url {hub} --token-file token --spool spool");
    let (_hub, line, spool) = (site.serve("lugger hub"), Line::default(), site.path("spool"));
    line.now().target = Some(site.hub().trim_end_matches('/').to_owned());
    line.now().barred = Some(Finds::PATH);

    let trawl = site.start(&work(Meddler::start(&line, None, &Tally::default()).url));
    eventually("the finds and the run's end are spooled", || entries(&spool).len() == 2);
    trawl.kill();
    let finds = &entries(&spool)[0];
    fs::rename(finds, spool.join("aside").join(finds.file_name().unwrap())).unwrap();

    site.run(&(work(site.hub()) + " --once")).succeeded();
    assert_recorded_once(&site.json("lugger items"), 3);
}
