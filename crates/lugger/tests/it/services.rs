//! Starting, sharing and stopping a data folder.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;

use crate::harness::{Site, assert_recorded_once, link, page, sweep};

#[test]
fn with_no_sources_up_works_and_says_what_to_do_next() {
    let site = Site::new("");
    let mut up = site.serve("lugger up");
    up.await_output("lugger add FILE");
    site.write("list.txt", link(1));
    site.run("lugger add list.txt").succeeded();
    assert!(site.run("lugger status").succeeded().contains(&site.hub()));
    assert_recorded_once(&site.json("lugger items"), 1);
}

#[test]
fn sigterm_stops_up_cleanly_and_the_next_start_says_how_things_stand() {
    let site = Site::new(&sweep("agency", "page.html"));
    site.write("page.html", page(2));
    let mut up = site.serve("lugger up");
    up.await_output(&link(2));
    up.terminate().succeeded();
    assert!(!site.path(".lugger/hub.url").exists());

    let mut up = site.serve("lugger up");
    up.await_output("2 items, 0 open tasks");
    assert!(up.terminate().succeeded().contains("agency"));
}

#[test]
fn a_bad_setting_gives_its_line_and_makes_nothing() {
    for (settings, phrases) in [
        ("leese = '5s'", ["lugger.toml, line 3", "`lease`"]),
        ("[[source]]\nname = 'a'\ntool = 'web-sweep'\nfiel = 'a'", ["line 6", "`file`"]),
        ("[[alert]]\nkind = 'webhook'\nurl_env = 'UNSET'", ["line 5", "UNSET"]),
    ] {
        let site = Site::new(settings);
        site.run("lugger up").failed(2, &phrases);
        assert!(!site.path(".lugger").exists());
    }
}

#[test]
fn a_taken_port_is_named_with_the_setting_that_changes_it() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    let site = Site::new("");
    site.write("lugger.toml", format!("[hub]\nlisten = '{address}'"));
    for service in ["lugger up", "lugger hub"] {
        site.run(service).failed(1, &[&address, "already in use", "`listen`"]);
    }
}

#[test]
fn only_a_service_needs_the_portals_port() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    let site = Site::new("");
    let settings = format!("[hub]\nlisten = '127.0.0.1:0'\n[portal]\nlisten = '{address}'");
    site.write("lugger.toml", settings);
    for service in ["lugger up", "lugger hub"] {
        site.run(service).failed(1, &[&address, "already in use", "[portal]"]);
    }
    for command in ["lugger up --once", "lugger status"] {
        site.run(command).succeeded();
    }
}

#[test]
fn output_that_may_be_a_log_names_the_owners_token_file_and_not_the_token() {
    let site = Site::new("");
    let hub = site.serve("lugger hub");
    let sign_in = format!("{}/owner/sign-in with the token in .lugger/owner.token", hub.portal());
    let printed = hub.terminate().succeeded();
    assert!(printed.contains(&sign_in), "{printed}");
    assert!(!printed.contains(site.read(".lugger/owner.token").trim()));
}

#[test]
fn a_second_service_on_a_folder_is_told_so_and_harms_nothing() {
    let site = Site::new("");
    let hub = site.serve("lugger hub");
    for second in ["lugger up", "lugger up --once", "lugger hub"] {
        site.run(second).failed(1, &["another process", &site.hub()]);
    }
    assert!(site.run("lugger status").succeeded().contains(&site.hub()));
    hub.terminate().succeeded();
}

#[test]
fn a_worker_that_dies_takes_the_process_down_and_says_why() {
    let site = Site::new("");
    site.write(".lugger/spool/bellbuoy", "a file where a folder belongs");
    for service in ["lugger up", "lugger up --once"] {
        site.run(service).failed(1, &["bellbuoy stopped", "cannot use the spool"]);
    }
}

#[test]
fn the_folder_is_private_and_its_token_outlives_a_crash_but_its_address_does_not() {
    let site = Site::new("");
    let hub = site.serve("lugger hub");
    let mode = |name| fs::metadata(site.path(name)).unwrap().permissions().mode() & 0o777;
    assert_eq!(
        [".lugger", ".lugger/hub.url", ".lugger/owner.token"].map(mode),
        [0o700, 0o600, 0o600]
    );
    let token = site.read(".lugger/owner.token");

    hub.kill();
    assert!(site.path(".lugger/hub.url").exists());
    assert!(site.run("lugger status").succeeded().contains("not running"));
    assert_eq!(site.read(".lugger/owner.token"), token);
}

#[test]
fn a_hub_named_by_its_address_takes_the_token_in_the_variable() {
    let site = Site::new("");
    let _hub = site.serve("lugger hub");
    let mut elsewhere = Site::new("");
    elsewhere.write("list.txt", link(1));
    let add = format!("lugger add list.txt --hub {}", site.hub());

    elsewhere.run(&add).failed(2, &["LUGGER_TOKEN"]);
    elsewhere.set("LUGGER_TOKEN", "wrong");
    elsewhere.run(&add).failed(1, &["token"]);
    elsewhere.set("LUGGER_TOKEN", site.read(".lugger/owner.token"));
    elsewhere.run(&add).succeeded();

    assert_recorded_once(&site.json("lugger items"), 1);
    assert!(!elsewhere.path(".lugger").exists());
}

#[test]
fn looking_for_records_in_the_wrong_place_makes_no_folder() {
    let site = Site::new("");
    for command in ["items", "tasks", "sources", "status", "release --all"] {
        site.run(&format!("lugger {command}")).failed(1, &["no data folder at .lugger", "--data"]);
    }
    site.run("lugger add missing.txt").failed(1, &["cannot read missing.txt"]);
    assert!(!site.path(".lugger").exists());
}
