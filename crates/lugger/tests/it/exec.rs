//! `lugger exec`, and what it and `lugger report` do while the hub is down.

use crate::harness::{Running, Site, column, eventually, spare_address, text};

fn site() -> Site {
    let mut site = Site::new("");
    site.set("PATH", std::env::var("PATH").expect("a path"));
    site.set("XDG_STATE_HOME", site.path("state").to_string_lossy());
    site
}

fn exec(site: &Site, flags: &str, script: &str) -> Running {
    Running::start(
        site.command(format!("lugger exec --worker job {flags}").trim())
            .args(["--", "sh", "-c", script]),
    )
}

#[test]
fn a_job_keeps_its_input_output_and_status_and_every_failure_is_reported() {
    let site = site();
    let mut job = exec(&site, "", "cat; echo fine >&2");
    job.feed("rows");
    assert_eq!(job.wait().succeeded_with_log(), ("rows".into(), "fine\n".into()));
    assert!(!site.path(".lugger").exists());

    exec(&site, "", "exit 3").wait().failed(3, &[]);
    exec(&site, "", "echo working >&2; kill -KILL $$").wait().failed(137, &[]);
    for earlier in ["one", "two"] {
        exec(&site, "", &format!("echo step {earlier} >&2; echo 'cannot write /srv/{earlier}' >&2; echo bye >&2; exit 2")).wait().failed(2, &[earlier]);
    }
    let missing =
        Running::start(site.command("lugger exec --worker job").args(["--", "/no/such/program"]));
    missing.wait().failed(127, &["/no/such/program"]);
    assert_eq!(
        column(&site.json("lugger tasks"), "pattern")[..3],
        [
            "exited with status 3 and gave no reason",
            "killed by signal 9 (SIGKILL)",
            "cannot write # | exited with status 2"
        ]
    );
    assert_eq!(column(&site.json("lugger tasks"), "occurrences"), [1, 1, 2, 1]);
}

#[test]
fn a_signal_reaches_the_job_and_a_process_left_behind_is_not_waited_for() {
    let site = site();
    let mut job =
        exec(&site, "", "trap 'echo stopping; exit 0' TERM; exec 3<&0; cat <&3 & echo ready; wait");
    job.await_output("ready");
    job.signal("TERM");
    eventually("it ends while its input is still open", || job.has_ended());
    assert_eq!(job.wait().succeeded(), "ready\nstopping\n");
}

#[test]
fn reports_wait_on_disk_while_the_hub_is_down_and_go_with_the_next_run() {
    let (mut site, address) = (site(), spare_address());
    site.write(
        "lugger.toml",
        format!("[hub]\nlisten = '{address}'\n[portal]\nlisten = '127.0.0.1:0'\n"),
    );
    site.set("LUGGER_TOKEN", site.run("lugger token issue job").succeeded().trim());
    let hub = format!("--hub http://{address}");
    exec(&site, &hub, "echo 'denied, password=marmaladeOtter' >&2; exit 4")
        .wait()
        .failed(4, &["waits in"]);
    assert_eq!(
        site.json(&format!("lugger report {hub} --retries 0 --worker job broken"))[0]["kept"],
        true
    );
    assert!(!site.stored("state").contains("marmaladeOtter"));

    let _hub = site.serve("lugger hub");
    exec(&site, &hub, "true").wait().succeeded();
    assert_eq!(column(&site.json("lugger tasks"), "occurrences"), [1, 1]);
    assert_eq!(site.stored("state"), "");
}

#[test]
fn a_commit_that_says_so_closes_a_task_once() {
    let site = site();
    exec(&site, "", "exit 1").wait().failed(1, &[]);
    site.run("lugger up --once").succeeded();
    let task = site.json("lugger tasks").remove(0);
    let (id, file) = (&text(&task["fingerprint"])[..12], site.task_file(&task));
    assert!(
        file.contains(&format!("`Fixes {id}`"))
            && file.contains(&format!("/owner/tasks/{id}"))
            && !file.contains("lugger release"),
        "{file}"
    );
    site.shell(&format!(
        "git clone -q .lugger/repos/job.git work && cd work && \
         git -c user.name=a -c user.email=a@example.org commit -q --allow-empty -m 'Fixes {id}' && git push -q"
    ));
    for is_open in [false, true] {
        site.run("lugger up --once").succeeded();
        assert_eq!(column(&site.json("lugger tasks"), "open"), [is_open]);
        exec(&site, "", "exit 1").wait().failed(1, &[]);
    }
}
