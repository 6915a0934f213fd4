//! Compares the hub, the forge and the webhook with what was acknowledged.

use std::collections::{BTreeMap, BTreeSet};

use contract::x1::{GetStatus, ListProposals, ListSources, ListTasks, Novelty, Release, Task};
use contract::{Code, State};
use serde_json::Value;

use super::dice::Tally;
use super::load::{Acknowledged, FAILING, has_run};
use crate::forges::shown_count;
use crate::harness::{Receiver, Service, Site, text};

pub struct Audit<'a> {
    site: &'a Site,
    hub: &'a Service,
    receiver: &'a Receiver,
    /// The `webhook-id` and the body of each request, in the same order.
    alerts: (Vec<String>, Vec<Value>),
}

impl<'a> Audit<'a> {
    pub fn new(site: &'a Site, hub: &'a Service, receiver: &'a Receiver) -> Self {
        Self { site, hub, receiver, alerts: Default::default() }
    }

    /// What has yet to happen before the run has settled.
    pub fn pending(&mut self, tally: &Tally) -> Vec<String> {
        let status = self.hub.call("owner", &GetStatus {});
        let mut pending = Vec::new();
        for step in status.stopped {
            // A step whose workers died ten times in a row rightly waits for the owner.
            let is_dead = step.message.as_ref().is_some_and(|it| it.starts_with("dead letter"));
            if is_dead && step.code == Code::Parse {
                tally.add("dead letters released", 1);
                self.hub.call("owner", &Release { id: Some(step.id.clone()) });
            }
            pending.push(format!("a step is stopped: {step:?}"));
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
    pub fn complaints(&mut self, acknowledged: &Acknowledged) -> Vec<String> {
        let (tasks, branches) = (self.tasks(), self.branches());
        let mut complaints = links(&self.site.json("lugger items"), acknowledged);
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
        complaints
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

fn links(items: &[Value], Acknowledged { filed, published, .. }: &Acknowledged) -> Vec<String> {
    let mut complaints = Vec::new();
    let mut ids = BTreeMap::new();
    for (n, item) in (1..).zip(items) {
        let (id, address) = (text(&item["id"]), text(&item["address"]));
        if id != format!("PA-{n:04}") {
            complaints.push(format!("record {n} is {id}"));
        }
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
