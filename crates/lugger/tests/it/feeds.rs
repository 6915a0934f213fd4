//! What live sources remember from one run to the next, with a real hub.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier};
use std::thread;
use std::time::Duration;

use contract::x1::{End, Failure, Profile, Queue, Step};
use fingerprint::Masker;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use trawl::Trawl;
use worker::{Options, Outbox, Stop, Token, Worker};

use crate::harness::web::{self, Hit, Reply};
use crate::harness::{Site, assert_recorded_once, eventually, link, text, trawl_work};

const KEY: &str = "k3y-0123456789abcdef";
const SAM: &str = "tool = 'sam-gov'\nkey_env = 'KEY'\n\
                   url = 'http://api.example.org/opportunities/v2/search?limit=2'\n";
const GITHUB: &str = "tool = 'github-issues'\nurl = 'http://api.example.org/repos/o/r/issues'\n";

fn settings(server: &web::Site, source: &str) -> String {
    let fetch = server.settings("0s", &["api.example.org:80"]);
    format!("callers = 'callers.json'\n{fetch}[[source]]\nname = 's'\n{source}")
}

fn install(server: &web::Site, source: &str) -> Site {
    let mut site = Site::new(&settings(server, source));
    site.admit_trawl();
    site.set("KEY", KEY);
    site.set("LUGGER_LOG", "trace");
    site
}

fn run(site: &Site, times: usize) {
    for _ in 0..times {
        let ended = site.run("lugger up --once");
        assert!(!format!("{ended:?}").contains(KEY));
        ended.succeeded();
    }
}

/// A page of five notices, each of which echoes the key.
fn notices(hit: &Hit) -> Reply {
    let page: usize = hit.query("offset").expect("an offset").parse().expect("a number");
    let notice = |n: usize| {
        let links = [format!("{}?api_key={KEY}", link(n))];
        json!({"noticeId": n.to_string(), "title": hit.target, "resourceLinks": links})
    };
    let rows: Vec<_> = (1..=5).skip(page * 2).take(2).map(notice).collect();
    Reply::ok(json!({"totalRecords": 5, "opportunitiesData": rows}).to_string())
}

#[test]
fn spent_calls_are_remembered_and_a_window_carries_on_when_there_are_more() {
    let server = web::Site::start(notices);
    let site = install(&server, &format!("{SAM}daily_calls = 2"));
    run(&site, 2);
    assert_eq!(server.hits().len(), 2);
    assert!(text(&site.json("lugger sources")[0]["next_run"]).ends_with("T00:00:00Z"));

    site.configure(&settings(&server, &format!("{SAM}daily_calls = 4")));
    run(&site, 2);
    let asked = |name| server.hits().iter().filter_map(|hit| hit.query(name)).collect::<Vec<_>>();
    assert_eq!(asked("offset"), ["0", "1", "2", "0"]);
    assert_ne!(asked("postedFrom")[0], asked("postedFrom")[3]);
    assert_recorded_once(&site.json("lugger items"), 5);
}

#[test]
fn the_key_is_in_no_spool_record_or_task_and_a_crash_forgets_no_call() {
    let gate = Arc::new(Barrier::new(2));
    let server = web::Site::start({
        let gate = Arc::clone(&gate);
        move |hit| match hit.query("offset").as_deref() {
            Some("0") => {
                gate.wait();
                notices(hit)
            }
            _ => Reply::status(400).body(hit.target.clone()),
        }
    });
    let site = install(&server, &format!("{SAM}daily_calls = 3"));
    let hub = site.serve("lugger hub");
    let trawl = site.start(&trawl_work(&site.hub()));
    eventually("the first call is made", || server.hits().len() == 1);
    hub.kill();
    gate.wait();
    eventually("the second call is made", || server.hits().len() == 2);
    trawl.kill();
    assert!(site.stored("spool").contains(&link(1)) && !site.stored("").contains(KEY));

    let hub = site.serve("lugger hub");
    site.run(&(trawl_work(&site.hub()) + " --once")).succeeded();
    hub.terminate().succeeded();
    run(&site, 2);
    assert_eq!(server.hits().len(), 3);
    assert!(!site.task_file(&site.json("lugger tasks")[0]).contains(KEY));
    assert!(!site.stored("").contains(KEY));
}

#[test]
fn running_a_source_now_cuts_no_wait_short() {
    type Answer = fn() -> Reply;
    let cases: [(&str, Answer); 3] = [
        (SAM, || Reply::status(429).body(r#"{"nextAccessTime":"2100-Jan-01 00:00:00+0000 UTC"}"#)),
        (SAM, || Reply::status(503).header("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT")),
        (GITHUB, || Reply::status(403).header("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT")),
    ];
    for (source, reply) in cases {
        let server = web::Site::start(move |_| reply());
        let site = install(&server, source);
        run(&site, 2);
        assert_eq!(server.hits().len(), 1);
        let next: Timestamp = text(&site.json("lugger sources")[0]["next_run"]).parse().unwrap();
        assert!(next > Timestamp::now() + SignedDuration::from_hours(23), "{next}");
    }
}

#[test]
fn an_outage_of_empty_404s_moves_no_cursor_and_a_late_notice_is_still_found() {
    let day = |back: i64| {
        (Timestamp::now() - SignedDuration::from_hours(24 * back)).strftime("%m/%d/%Y").to_string()
    };
    let server = web::Site::start({
        let calls = AtomicUsize::new(0);
        move |_| match calls.fetch_add(1, Ordering::Relaxed) {
            0 => Reply::status(404),
            _ => Reply::ok(r#"{"totalRecords": 0, "opportunitiesData": []}"#),
        }
    });
    let site = install(&server, SAM);
    run(&site, 1);
    assert!(text(&site.json("lugger sources")[0]["error"]["message"]).contains("404"));
    run(&site, 2);
    let from: Vec<_> = server.hits().iter().filter_map(|hit| hit.query("postedFrom")).collect();
    assert_eq!(from, [7, 7, 3].map(day));
}

/// Trawl, but for how soon it turns from a slow step to the next.
struct Hasty(Trawl);

impl Worker for Hasty {
    const NAME: &str = Trawl::NAME;
    const GRACE: Duration = Duration::ZERO;
    const HEAD_START: Duration = Duration::ZERO;

    fn profile(&self) -> Profile {
        self.0.profile()
    }

    fn at_once(&self, queue: &Queue) -> usize {
        self.0.at_once(queue)
    }

    async fn work(&self, step: Step, outbox: &Outbox) -> Result<End, Failure> {
        self.0.work(step, outbox).await
    }
}

#[test]
fn a_site_with_a_long_crawl_delay_holds_up_no_other_source() {
    let server = web::Site::start(|hit| match (hit.host(), hit.path()) {
        ("slow.example.org", _) => Reply::ok("User-agent: *\nCrawl-delay: 300"),
        (_, "/robots.txt") => Reply::status(404),
        _ => Reply::html(format!("<a href='{}'>Rates</a>", link(1))),
    });
    let source = |name| {
        format!(
            "[[source]]\nname = '{name}'\ntool = 'web-sweep'\nurl = 'http://{name}.example.org/'\nwords = []\n"
        )
    };
    let fetch = server.settings("0s", &["slow.example.org:80", "quick.example.org:80"]);
    let site = Site::new(&(fetch + &source("slow") + &source("quick")));
    let token = Token::Fixed(site.run("lugger token issue trawl").succeeded().trim().into());
    let _hub = site.serve("lugger hub");
    let (hub, spool) = (site.hub().parse().unwrap(), site.path("spool"));
    let options = Options { hub, token, spool, once: false, masker: Masker::default() };
    let settings = settings::File::open(Some(&site.path("lugger.toml"))).unwrap();
    let (trawl, stop) = (Hasty(Trawl::new(&settings).unwrap()), Stop::new());
    let (stopper, working) =
        (stop.clone(), thread::spawn(move || worker::run(&trawl, options, &stop)));

    eventually("the quick site is read", || site.json("lugger items").len() == 1);
    assert_eq!(site.json("lugger sources")[0]["running"], true);
    stopper.cancel();
    working.join().unwrap().unwrap();
}

#[test]
fn an_unchanged_extract_is_skipped_and_is_no_sign_of_trouble() {
    let server = web::Site::start(|hit| match hit.header("if-none-match") {
        Some("\"v1\"") => Reply::status(304),
        _ => Reply::ok(format!("NoticeId,Title,Description\nn,T,{}\n", link(1)))
            .header("etag", "\"v1\""),
    });
    let site = install(&server, "tool = 'sam-gov'\nurl = 'http://api.example.org/all'");
    run(&site, 2);
    assert_eq!(server.hits()[1].header("if-none-match"), Some("\"v1\""));
    assert_recorded_once(&site.json("lugger items"), 1);
    assert!(site.json("lugger tasks").is_empty());
}

#[test]
fn github_is_asked_only_for_changes_and_an_edited_form_is_read_again() {
    let page = |n: usize| {
        let body = format!("### Tool address\n\n{}", link(n));
        let updated = format!("2020-01-0{n}T00:00:00Z");
        let labels = ["tool-suggestion"];
        let issue = json!({"number": 1, "title": "T", "labels": labels, "body": body, "updated_at": updated});
        Reply::ok(json!([issue]).to_string()).header("etag", format!("W/\"{n}\""))
    };
    let server = web::Site::start(move |hit| match hit.header("if-none-match") {
        None => page(1),
        Some("W/\"1\"") => page(2),
        Some(_) => Reply::status(304),
    });
    let site = install(&server, GITHUB);
    run(&site, 3);
    let since: Vec<_> =
        server.hits().iter().map(|hit| hit.query("since").unwrap_or_default()).collect();
    assert_eq!(since, ["", "2020-01-01T00:00:00Z", "2020-01-02T00:00:00Z"]);
    assert_recorded_once(&site.json("lugger items"), 2);
    assert!(site.json("lugger tasks").is_empty());
}

#[test]
fn an_unset_key_stops_a_service_but_not_adding_a_list() {
    let server = web::Site::start(notices);
    let site = Site::new(&settings(&server, SAM).replace("callers = 'callers.json'\n", ""));
    site.run("lugger up --once").failed(2, &["line 9", "KEY is not set"]);
    site.write("list.txt", link(1));
    assert_eq!(site.json("lugger add list.txt")[0]["verdict"], "new");
}
