//! One suite, run on each of the four forges, and then what is peculiar to each.

mod benches;
mod github;
mod hosted;
mod plainforge;

use contract::Code;
use contract::x1::{Delivery, End, Task, Work};

use self::benches::Bench;
use crate::harness::{Site, failure, listen, task};

/// Delivers `task` as the hub would: again and again, until the forge shows all that it was told.
fn settle(site: &Site, task: &mut Task) -> Delivery {
    for _ in 0..4 {
        let delivery = deliver(site, task);
        task.delivery = Some(delivery.clone());
        if delivery.occurrences >= task.occurrences {
            return delivery;
        }
    }
    panic!("the delivery never ends: {task:?}")
}

/// One step, in a Bellbuoy that has just started and knows nothing.
fn deliver(site: &Site, task: &Task) -> Delivery {
    let mut run = site.serve([Work::Task(task.clone().into())]);
    match run.ends.pop() {
        Some(End::Delivered(delivery)) => delivery,
        end => panic!("not delivered: {end:?}\n{}", run.log),
    }
}

fn a_task_shows_the_hubs_count_and_never_a_lower_one(bench: &impl Bench) {
    let mut task = task(3);
    settle(bench.site(), &mut task);
    task.occurrences = 7;
    assert!(settle(bench.site(), &mut task).is_open());
    task.occurrences = 5;
    assert_eq!(settle(bench.site(), &mut task).occurrences, 7);
    assert_eq!(bench.tasks(), [(7, true)]);
}

fn a_crash_after_any_write_makes_no_second_task_or_count(bench: &impl Bench) {
    let mut task = task(0);
    for occurrences in [4, 9] {
        task.occurrences = occurrences;
        deliver(bench.site(), &task);
        settle(bench.site(), &mut task);
        assert_eq!(bench.tasks(), [(occurrences, true)]);
    }
}

fn a_closing_in_the_forge_is_reported_and_undone_only_for_the_hub(bench: &impl Bench) {
    let mut task = task(2);
    bench.close(&settle(bench.site(), &mut task));
    for _ in 0..2 {
        assert!(!settle(bench.site(), &mut task).is_open());
        assert!(bench.tasks().iter().all(|&(_, open)| !open));
        task.open = false;
    }
    (task.open, task.occurrences) = (true, 5);
    deliver(bench.site(), &task);
    assert!(settle(bench.site(), &mut task).is_open());
    assert!(settle(bench.site(), &mut task).is_open());
    let tasks = bench.tasks();
    assert_eq!(tasks.iter().filter(|(_, open)| *open).count(), 1);
    assert_eq!(tasks.iter().map(|(count, _)| count).sum::<u64>(), 5);
}

fn what_the_owner_does_at_the_hub_is_reported_back(bench: &impl Bench) {
    let mut task = task(1);
    settle(bench.site(), &mut task);
    for (open, occurrences) in [(false, 1), (false, 2), (true, 3)] {
        (task.open, task.occurrences) = (open, occurrences);
        assert_eq!(settle(bench.site(), &mut task).is_open(), open);
        assert_eq!(bench.tasks(), [(occurrences, open || !bench.can_close())]);
    }
}

macro_rules! suite {
    ($forge:ident, $bench:expr $(, #[$attribute:meta])?) => {
        suite!(@each $forge, $bench, [$(#[$attribute])?],
            a_task_shows_the_hubs_count_and_never_a_lower_one
            a_crash_after_any_write_makes_no_second_task_or_count
            a_closing_in_the_forge_is_reported_and_undone_only_for_the_hub
            what_the_owner_does_at_the_hub_is_reported_back
        );
    };
    (@each $forge:ident, $bench:expr, $attributes:tt, $($case:ident)+) => {
        mod $forge {
            $(suite!(@one $bench, $attributes, $case);)+
        }
    };
    (@one $bench:expr, [$(#[$attribute:meta])?], $case:ident) => {
        #[test]
        $(#[$attribute])?
        fn $case() {
            use super::benches::*;
            super::$case(&$bench);
        }
    };
}

suite!(git_closed_by_merging, Git::new(Closing::Merge));
suite!(git_closed_by_deleting, Git::new(Closing::Delete));
suite!(git_closed_by_editing, Git::new(Closing::Edit));
suite!(on_github, Hosted::github().0);
suite!(on_plainforge, Plain::new());
suite!(on_gitea, Hosted::gitea(), #[ignore = "needs Gitea: see .ci/services/gitea.sh"]);

#[test]
fn a_dead_forge_is_a_timeout_that_names_neither_it_nor_the_token() {
    // It takes each connection and drops it.
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/lantern", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    for kind in ["'gitea'\nowner = 'bell'", "'github'\nowner = 'bell'", "'plainforge'"] {
        let run = benches::site(kind, &url, "lantern").serve([Work::Task(task(1).into())]);
        assert_eq!(failure(&run.ends[0]).code, Code::Timeout);
        assert!(!format!("{:?}{}", run.ends, run.log).contains("lantern"), "{}", run.log);
    }
}

#[test]
fn json_that_the_api_does_not_promise_is_held_and_a_page_in_its_place_is_retried() {
    for (body, code) in [
        (r#"{"found": true, "lantern": 1}"#, Code::Parse),
        (r#"["lantern"]"#, Code::Parse),
        ("<h1>lantern is down for an upgrade</h1>", Code::Timeout),
        ("503 lantern is busy", Code::Timeout),
        (r#"{"login": "lantern"#, Code::Timeout),
    ] {
        // Any other method gets a 405, so a write would end in another message.
        let url = listen(axum::Router::new().fallback_service(axum::routing::get(body)));
        for kind in ["'gitea'\nowner = 'bell'", "'github'\nowner = 'bell'", "'plainforge'"] {
            let run = benches::site(kind, &url, "token").serve([Work::Task(task(1).into())]);
            let failure = failure(&run.ends[0]);
            assert_eq!(failure.code, code, "{kind}: {body}");
            assert!(!failure.message.contains("status"), "{failure}");
            assert!(!format!("{failure}{}", run.log).contains("lantern"), "{}", run.log);
        }
    }
}

#[test]
fn settings_that_describe_no_forge_are_refused_at_their_line() {
    for (settings, expected) in [
        ("kind = 'gitea'", "line 2: a forge of kind `gitea` needs `owner`"),
        ("kind = 'github'\nowner = 'a'", "line 2: a forge of kind `github` needs `token_env`"),
        ("kind = 'plainforge'", "line 2: a forge of kind `plainforge` needs `url`"),
        ("owner = 'a'", "line 2: a forge of kind `git` takes no `owner`"),
        ("kind = 'plainforge'\nurl = 'http://a:b@127.0.0.1'", "line 3: expected an http"),
    ] {
        let run = Site::new(&format!("[forge]\n{settings}")).serve([]);
        assert!(run.status == Some(2) && run.log.contains(expected), "{}", run.log);
    }
}

#[test]
fn the_hourly_cap_is_announced() {
    let cap = |settings| Site::new(settings).serve([]).profile.unwrap().new_tasks_per_hour;
    assert_eq!([cap(""), cap("[forge]\nnew_tasks_per_hour = 0")], [200, 0]);
}
