//! Compares the hub, the forge and the webhook with what was acknowledged.

use std::collections::{BTreeMap, BTreeSet};

use contract::x1::{
    Cause, GetStatus, ListProposals, ListSources, ListTasks, Novelty, Release, Task,
};
use contract::{Code, ItemId, State};
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::dice::Tally;
use super::load::{Acknowledged, FAILING, VISITED, has_run, is_within_a_day};
use crate::forges::shown_count;
use crate::harness::{Postgres, Receiver, Service, Site, text};

const WEEK: SignedDuration = SignedDuration::from_hours(7 * 24);

pub struct Audit<'a> {
    site: &'a Site,
    hub: &'a Service,
    receiver: &'a Receiver,
    database: Option<&'a Postgres>,
    /// The `webhook-id` and the body of each request, in the same order.
    alerts: (Vec<String>, Vec<Value>),
}

impl<'a> Audit<'a> {
    pub fn new(
        site: &'a Site,
        hub: &'a Service,
        receiver: &'a Receiver,
        database: Option<&'a Postgres>,
    ) -> Self {
        Self { site, hub, receiver, database, alerts: Default::default() }
    }

    /// What has yet to happen before the run has settled.
    pub fn pending(&mut self, tally: &Tally) -> Vec<String> {
        let status = self.hub.call("owner", &GetStatus {});
        // It is refused if the step has run since. One that is still stopped is listed again.
        let release = |id: &String| self.hub.call_once("owner", &Release { id: Some(id.clone()) });
        let mut pending = Vec::new();
        for step in status.stopped {
            // A step whose workers died ten times in a row rightly waits for the owner.
            let is_dead = step.message.as_ref().is_some_and(|it| it.starts_with("dead letter"));
            if is_dead && step.code == Code::Parse {
                tally.add("dead letters released", 1);
                release(&step.id);
            }
            if step.retry_at.is_some_and(is_within_a_day) {
                tally.add("long waits ended", 1);
                release(&step.id);
            }
            pending.push(format!("a step is stopped: {step:?}"));
        }
        for step in status.waiting.iter().filter(|it| it.cause != Cause::Schedule) {
            if step.until.is_some_and(is_within_a_day) {
                release(&step.id);
            }
            pending.push(format!("a step is put off: {step:?}"));
        }
        if status.depths.urgent + status.depths.normal + status.depths.backfill > 0 {
            pending.push(format!("steps are due: {:?}", status.depths));
        }
        for source in self.hub.call("owner", &ListSources {}).iter().filter(|it| !has_run(it)) {
            pending.push(format!("a source has not run: {source:?}"));
        }
        let (tasks, alerted) = (self.tasks(), self.alert_ids());
        for task in tasks {
            if task.delivery.as_ref().is_none_or(|it| it.occurrences < task.occurrences) {
                pending.push(format!("a task is not delivered: {task:?}"));
            }
            if !alerted.contains_key(&task.fingerprint.to_string()) {
                pending.push(format!("no alert has come for {task:?}"));
            }
        }
        pending
    }

    /// What is wrong with a run that has settled.
    pub fn complaints(&mut self, acknowledged: &Acknowledged, tally: &Tally) -> Vec<String> {
        let (tasks, branches) = (self.tasks(), self.branches());
        let items = self.site.json("lugger items");
        let mut complaints = links(&items, acknowledged, tally.of("restores"));
        for (item, (link, health)) in
            items.iter().zip(VISITED).filter(|(item, it)| item["health"] != it.1)
        {
            complaints.push(format!("{link} is not {health}: {item}"));
        }
        complaints.extend(self.hidden_steps());
        complaints.extend(reports(&tasks, acknowledged));

        let mut expected = BTreeMap::new();
        for Task { repo, fingerprint, occurrences, open, .. } in &tasks {
            let branch = format!("{repo}.git task/{}", fingerprint.short());
            let file = format!("tasks/{}.md", fingerprint.short());
            let show =
                format!("git -C forge/{repo}.git show task/{}:{file} || :", fingerprint.short());
            let shown = self.site.shell(&show);
            if shown_count(&shown) != Some(*occurrences) || !shown.contains("Status: open") || !open
            {
                complaints.push(format!("{branch} is not open at {occurrences}: {shown}"));
            }
            expected.insert(branch, None);
        }
        for proposal in self.hub.call("owner", &ListProposals::default()) {
            let is_approved = acknowledged.approved.contains(&proposal.id.to_string());
            if proposal.status != if is_approved { State::Building } else { State::PendingApproval }
            {
                complaints.push(format!("{} is {}", proposal.id, proposal.status));
            }
            expected
                .extend(is_approved.then(|| (format!("site.git edit/{}", proposal.id), Some(1))));
        }
        for branch in branches.keys().chain(expected.keys()).collect::<BTreeSet<_>>() {
            match (branches.get(branch), expected.get(branch)) {
                (Some(found), Some(wanted)) if wanted.is_none_or(|it| it == *found) => {}
                (found, Some(_)) => complaints.push(format!("{branch} has {found:?} commits")),
                (_, None) => complaints.push(format!("{branch} is one branch too many")),
            }
        }

        for (fingerprint, ids) in self.alert_ids().into_iter().filter(|(_, ids)| ids.len() > 1) {
            complaints.push(format!("{fingerprint} was announced as each of {ids:?}"));
        }
        // A clock that jumps a year ahead begins another week.
        let digests = self
            .alerts
            .0
            .iter()
            .zip(&self.alerts.1)
            .filter(|(_, it)| it["type"] == "digest.weekly");
        let digests: BTreeSet<_> = digests.map(|(id, _)| id).collect();
        if !(1..=1 + tally.of("clock jumps").min(1)).contains(&digests.len()) {
            complaints.push(format!("the digest was sent as each of {digests:?}"));
        }
        complaints
    }

    /// Compares the database's steps that are not due with those that the owner is shown.
    fn hidden_steps(&self) -> Vec<String> {
        let status = self.hub.call("owner", &GetStatus {});
        let stopped = status.stopped.into_iter().map(|step| (step.id, step.retry_at));
        let listed: BTreeMap<_, _> =
            stopped.chain(status.waiting.into_iter().map(|step| (step.id, step.until))).collect();
        let soon = Timestamp::now() + SignedDuration::from_mins(1);
        let sql = format!(
            "SELECT subject FROM steps WHERE due_at IS NULL OR due_at > {}",
            soon.as_millisecond()
        );
        let script = format!(
            "import sqlite3\nfor row in sqlite3.connect('.lugger/hub.db').execute('{sql}'): print(*row)"
        );
        let not_due = match self.database {
            Some(database) => database.query(&sql),
            None => self.site.shell(&format!("python3 -c \"{script}\"")),
        };
        assert!(!not_due.is_empty(), "the sources wait for their next runs");
        let complain = |id| match listed.get(id) {
            None => Some(format!("{id} is neither due nor listed")),
            Some(at) => {
                at.filter(|at| *at > soon + WEEK).map(|at| format!("{id} waits until {at}"))
            }
        };
        not_due.lines().filter_map(complain).collect()
    }

    fn tasks(&self) -> Vec<Task> {
        self.hub.call("owner", &ListTasks::default())
    }

    /// How many commits each branch has that `main` lacks. Git must find every repository sound.
    fn branches(&self) -> BTreeMap<String, usize> {
        let listed = self.site.shell(
            "cd forge; for repo in *.git; do
               git -C $repo fsck --no-dangling >&2
               for branch in $(git -C $repo branch --format='%(refname:short)' --no-merged main); do
                 echo $repo $branch=$(git -C $repo rev-list --count main..$branch)
               done
             done",
        );
        let pairs = listed.lines().map(|line| line.split_once('=').expect(line));
        pairs
            .map(|(branch, commits)| (branch.to_owned(), commits.parse().expect(commits)))
            .collect()
    }

    /// The ids under which each fingerprint has been announced as new.
    fn alert_ids(&mut self) -> BTreeMap<String, BTreeSet<String>> {
        let (ids, bodies) = &mut self.alerts;
        ids.extend(self.receiver.ids().map(|id| format!("{id:?}")));
        bodies.extend(self.receiver.received());
        let mut alerted = BTreeMap::<_, BTreeSet<_>>::new();
        for (id, body) in ids.iter().zip(bodies).filter(|(_, it)| it["type"] == "failure.new") {
            let fingerprint = text(&body["data"]["fingerprint"]).to_owned();
            alerted.entry(fingerprint).or_default().insert(id.clone());
        }
        alerted
    }
}

fn links(
    items: &[Value],
    Acknowledged { filed, published, .. }: &Acknowledged,
    restores: usize,
) -> Vec<String> {
    let mut complaints = Vec::new();
    let mut ids = BTreeMap::new();
    let number = |item: &Value| text(&item["id"]).parse().map(ItemId::number).expect("an id");
    let numbers: Vec<_> = [0].into_iter().chain(items.iter().map(number)).collect();
    let gaps: Vec<_> = numbers.windows(2).filter(|pair| pair[1] != pair[0] + 1).collect();
    if gaps.len() > restores || gaps.iter().any(|pair| pair[1] <= pair[0] + hub::SKIPPED_IDS) {
        complaints.push(format!("after {restores} restores the ids have the gaps {gaps:?}"));
    }
    for item in items {
        let (id, address) = (text(&item["id"]), text(&item["address"]));
        if let Some(other) = ids.insert(address, id) {
            complaints.push(format!("{address} is both {other} and {id}"));
        }
        match filed.get(address) {
            Some(told) if told.id.to_string() != id || told.verdict != Novelty::New => {
                complaints.push(format!("{address} is {id}, and its sender was told {told:?}"));
            }
            Some(_) if item["sightings"] != 1 => complaints.push(format!("seen again: {item}")),
            None if !published.contains(address) => complaints.push(format!("never sent: {item}")),
            _ => {}
        }
    }
    let lost = filed.keys().chain(published).filter(|link| !ids.contains_key(link.as_str()));
    complaints.extend(lost.map(|link| format!("{link} has no id")));
    complaints
}

fn reports(tasks: &[Task], acknowledged: &Acknowledged) -> Option<String> {
    let ours = tasks.iter().filter(|task| task.worker == *FAILING);
    let mut counted: Vec<_> = ours.map(|task| (&task.pattern, &task.occurrences)).collect();
    counted.sort();
    let sent: Vec<_> = acknowledged.reports.iter().collect();
    (counted != sent).then(|| format!("the hub counts {counted:?} of {sent:?}"))
}
