//! A hub and four workers, each started again whenever it is found dead.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::dice::{Dice, Tally};
use super::meddler::{Line, Meddler};
use crate::harness::{Running, Site};

/// The workers have the first places, and the hub the last.
pub const WORKERS: [&str; 4] = ["trawl work", "trawl work", "bellbuoy serve", "bellbuoy serve"];
pub const HUB: usize = WORKERS.len();

pub struct Fleet<'a> {
    site: &'a Site,
    line: Line,
    /// Each worker's way to the hub.
    pub meddlers: [Meddler; WORKERS.len()],
    members: [Option<Member>; HUB + 1],
    /// A program may refuse to start with no disk or no database.
    is_starved: bool,
    pub complaints: Vec<String>,
}

struct Member {
    program: Running,
    may_exit: bool,
}

impl<'a> Fleet<'a> {
    /// Each caller's token is its name.
    pub fn new(site: &'a Site, line: &Line, seed: usize, tally: &Tally) -> Self {
        let callers = json!({"front-door": "conn", "owner": "owner", "trawl": "trawl", "bellbuoy": "bellbuoy"});
        site.write("callers.json", json!({"callers": callers}).to_string());
        for worker in ["trawl", "bellbuoy"] {
            site.write(worker, worker);
        }
        let meddler =
            |n| Meddler::start(line, Some(Dice::new(seed, &format!("worker {n}"))), tally);
        let (meddlers, members) = (std::array::from_fn(meddler), Default::default());
        let line = line.clone();
        Self { site, line, meddlers, members, is_starved: false, complaints: Vec::new() }
    }

    /// Starts whatever is not running, without waiting for it, and routes calls to a hub that is up.
    pub fn tend(&mut self) {
        for n in 0..=HUB {
            if let Some(dead) = self.members[n].take_if(|it| it.program.has_ended()) {
                let log = dead.program.wait().logged();
                if !dead.may_exit {
                    self.complaints.push(format!("a program ended unasked: {log}"));
                }
            }
            if self.members[n].is_none() {
                let program = self.site.start(&self.command(n));
                self.members[n] = Some(Member { program, may_exit: self.is_starved });
            }
        }
        let is_up = self.program(HUB).printed().contains("listening");
        self.line.now().target = is_up.then(|| self.site.hub().trim_end_matches('/').to_owned());
    }

    fn command(&self, n: usize) -> String {
        let Some(command) = WORKERS.get(n) else { return "lugger hub".to_owned() };
        let (hub, name) = (&self.meddlers[n].url, command.split(' ').next().unwrap_or_default());
        format!("{command} --muster-url {hub} --token-file {name} --spool .lugger/spool-{n}")
    }

    pub fn program(&self, n: usize) -> &Running {
        &self.members[n].as_ref().expect("a tended fleet").program
    }

    pub fn kill(&mut self, n: usize) {
        if n == HUB {
            // Its port may go to another test.
            self.line.now().target = None;
        }
        self.members[n].take().expect("a tended fleet").program.kill();
    }

    pub fn starve(&mut self, is_starved: bool) {
        self.is_starved = is_starved;
        self.members.iter_mut().flatten().for_each(|member| member.may_exit |= is_starved);
    }

    pub fn spool(&self, n: usize) -> PathBuf {
        self.site.path(&format!(".lugger/spool-{n}"))
    }
}

impl Drop for Fleet<'_> {
    fn drop(&mut self) {
        self.line.now().target = None;
    }
}

/// The entries that wait in a spool, oldest first.
pub fn entries(spool: &Path) -> Vec<PathBuf> {
    let files = fs::read_dir(spool).into_iter().flatten().flatten().map(|file| file.path());
    let mut entries: Vec<_> = files.filter(|it| it.extension() == Some("entry".as_ref())).collect();
    entries.sort();
    entries
}
