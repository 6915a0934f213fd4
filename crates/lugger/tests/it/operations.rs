//! Looking after an installation: backups, tokens, probes and metrics.

use std::os::unix::fs::MetadataExt;
use std::process::Command;

use serde_json::Value;

use crate::harness::{Running, Site, column, eventually, list};

/// An installation with items, a delivered task and a proposal, and its running service.
pub fn lived_in() -> (Site, Running) {
    let site = Site::editable("");
    let up = site.serve("lugger up");
    site.write("list.txt", list(1..=30));
    site.run("lugger add list.txt").succeeded();
    site.run("lugger report --worker cron broke").succeeded();
    let map: Value = serde_json::from_str(&site.read("ownership_map.json")).expect("a map");
    let target = map["elements"].as_object().and_then(|all| all.keys().next()).expect("an element");
    site.propose(target, "New text", "It is out of date.");
    eventually("the task is written", || site.run("lugger tasks").succeeded().contains("task/"));
    (site, up)
}

pub fn contents(site: &Site) -> [Vec<Value>; 3] {
    ["items", "tasks", "proposals"].map(|list| site.json(&format!("lugger {list}")))
}

pub fn get(site: &Site, path: &str) -> String {
    let url = format!("{}{path}", site.hub());
    Running::start(Command::new("curl").args(["-s", "--noproxy", "*", &url])).wait().succeeded()
}

#[test]
fn a_backup_of_a_running_installation_comes_back_whole() {
    let (site, up) = lived_in();
    let before = contents(&site);
    let task = site.task_file(&before[1][0]);
    site.run("lugger backup all.tar").succeeded();
    site.run("lugger restore all.tar").failed(1, &["stop it first"]);
    up.terminate().succeeded();
    site.run("lugger restore all.tar").failed(1, &["overwrites nothing"]);

    std::fs::remove_dir_all(site.path(".lugger")).unwrap();
    site.write("cut.tar", &std::fs::read(site.path("all.tar")).unwrap()[..9000]);
    site.run("lugger restore cut.tar").failed(1, &["not a whole backup"]);
    site.run("lugger restore all.tar").succeeded();
    assert_eq!(contents(&site), before);
    assert_eq!(site.task_file(&before[1][0]), task);
}

#[test]
fn a_backup_says_how_many_repositories_it_took() {
    let site = Site::new("[forge]\npath = 'kept'");
    for worker in ["cron", "mailer"] {
        site.run(&format!("lugger report --worker {worker} broke")).succeeded();
    }
    let backup = || site.run("lugger backup all.tar").succeeded();
    assert!(backup().contains("no repositories: none were found in"));
    site.run("lugger up --once").succeeded();
    assert!(backup().contains("It has 2 repositories"));
    assert_eq!(site.json("lugger backup all.tar")[0]["repositories"], 2);
}

#[test]
fn after_a_restore_elsewhere_a_task_is_read_from_the_restored_repository() {
    let site = Site::new("");
    site.run("lugger report --worker cron broke").succeeded();
    site.run("lugger up --once").succeeded();
    site.run("lugger backup all.tar").succeeded();
    for (data, forge, folder) in [("a", "", "a/repos"), ("b", "[forge]\npath = 'kept'", "kept")] {
        site.configure(forge);
        site.run(&format!("lugger restore all.tar --data {data}")).succeeded();
        let listed = site.run(&format!("lugger tasks --data {data}")).succeeded();
        assert!(listed.contains(&format!("{folder}/cron.git show")), "{listed}");
        assert!(site.shell(&listed[listed.find("git -C").unwrap()..]).contains("broke"));
    }
}

#[test]
fn a_mistake_under_forge_stops_a_backup_that_would_lack_the_repositories() {
    let site = Site::new("[forge]\npth = 'repos'");
    site.run("lugger add -").succeeded();
    for command in ["backup", "restore"] {
        site.run(&format!("lugger {command} all.tar")).failed(2, &["line 4", "`path`"]);
    }
    assert!(!site.path("all.tar").exists());
}

#[test]
fn a_backup_leaves_out_gits_temporary_files_and_nothing_that_is_only_named_like_them() {
    let site = Site::new("");
    site.run("lugger report --worker tmp_sweeper broke").succeeded();
    site.run("lugger up --once").succeeded();
    let repo = "repos/tmp_sweeper.git";
    site.shell(&format!(
        "cd .lugger/{repo}; git branch tmp_fix main; touch objects/tmp_obj_1 HEAD.lock"
    ));

    site.run("lugger backup all.tar").succeeded();
    let listed = site.shell("tar -tf all.tar");
    assert!(listed.contains(&format!("{repo}/refs/heads/tmp_fix\n")), "{listed}");
    assert!(!listed.contains("tmp_obj") && !listed.contains(".lock"), "{listed}");
}

#[test]
fn a_backup_is_private_even_in_place_of_a_file_that_was_not() {
    let site = Site::new("");
    site.run("lugger add -").succeeded();
    site.shell("touch all.tar; chmod 644 all.tar");
    site.run("lugger backup all.tar").succeeded();
    assert_eq!(site.path("all.tar").metadata().unwrap().mode() & 0o777, 0o600);
}

#[test]
fn a_script_with_an_issued_token_is_the_next_stage_until_it_is_revoked() {
    let site = Site::new("");
    site.write("list.txt", list(1..=3));
    site.run("lugger add list.txt").succeeded();
    let token = site.run("lugger token issue sextant").succeeded();
    let _hub = site.serve("lugger hub");
    let stage = || {
        let mut script = Command::new("python3");
        script.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/next_stage.py"));
        Running::start(script.arg(site.hub()).env("LUGGER_TOKEN", token.trim())).wait()
    };
    assert_eq!(stage().succeeded().lines().count(), 3);
    assert_eq!(column(&site.json("lugger items"), "state"), ["observed"; 3]);

    assert_eq!(column(&site.json("lugger token list"), "caller"), ["sextant"]);
    site.run("lugger token revoke sextant").succeeded();
    stage().failed(1, &["401"]);
}

#[test]
fn the_hub_is_ready_and_its_metrics_count_what_happened() {
    let (site, _up) = lived_in();
    assert_eq!(get(&site, "/readyz"), "{\"status\":\"ready\"}\n");
    get(&site, "/x1");
    let metrics = get(&site, "/metrics");
    for line in [
        r#"lugger_finds_total{verdict="new"} 30"#,
        r#"lugger_deliveries_total{kind="task"} 1"#,
        r#"lugger_refusals_total{cause="no_credential"} 1"#,
        r#"lugger_lane_depth{lane="backfill"} 0"#,
        "lugger_open_tasks 1",
    ] {
        assert!(metrics.lines().any(|shown| shown == line), "{line} is not in {metrics}");
    }
}

#[test]
fn neither_worker_depends_on_a_database_driver() {
    let has_driver = |package| {
        let mut tree = Command::new(env!("CARGO"));
        tree.args([
            "tree",
            "--offline",
            "--edges",
            "normal,build",
            "--prefix",
            "none",
            "--package",
            package,
        ]);
        let crates =
            Running::start(tree.current_dir(env!("CARGO_MANIFEST_DIR"))).wait().succeeded();
        let mut names = crates.lines().filter_map(|line| line.split(' ').next());
        names.any(|name| ["sql", "postgres"].iter().any(|driver| name.contains(driver)))
    };
    assert_eq!(["trawl", "bellbuoy", "hub"].map(has_driver), [false, false, true]);
}
