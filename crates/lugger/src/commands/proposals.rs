//! `lugger proposals`, `approve` and `decline`: the owner's say over visitors' edits.

use std::time::Duration;

use anyhow::Context;
use contract::x1::{self, Decide, ListProposals, Proposal};
use contract::{EditKind, ProposalId, State};
use curate::Delivered;
use tokio::time::{Instant, sleep};

use crate::output::{Output, shell_word};
use crate::owner::{Owner, Target};
use crate::place::Place;

/// How long `approve` waits for a running Bellbuoy, so as to say what became of the edit.
const PATIENCE: Duration = Duration::from_secs(3);
const POLL: Duration = Duration::from_millis(50);

#[derive(Debug, clap::Args)]
pub(crate) struct DecideArgs {
    /// The proposal, such as EP-0001
    id: ProposalId,
    #[command(flatten)]
    target: Target,
}

pub(super) async fn list(target: Target, out: &mut Output) -> anyhow::Result<()> {
    let mut owner = target.connect().await?;
    let mut after = None;
    loop {
        let page = owner.call(&ListProposals { after, watched: false }).await?;
        if page.is_empty() && after.is_none() {
            out.remark(["Nobody has proposed an edit."])?;
        }
        out.print(&page, || {
            let paragraph = |it| [describe(it), next_step(it, &target.place), vec![String::new()]];
            page.iter().flat_map(paragraph).flatten()
        })?;
        if page.len() < x1::MAX_BATCH {
            return Ok(());
        }
        after = page.last().map(|proposal| proposal.id);
    }
}

pub(super) async fn decide(
    args: DecideArgs,
    approve: bool,
    out: &mut Output,
) -> anyhow::Result<()> {
    let DecideArgs { id, target } = args;
    let mut owner = target.connect().await?;
    let decided = owner.call_if_known(&Decide { id, approve }).await.context(id)?;
    let mut proposal = decided
        .with_context(|| format!("there is no proposal {id}; `lugger proposals` lists them"))?;
    let deadline = Instant::now() + PATIENCE;
    let is_awaited = !out.is_json() && owner.running_at().is_some();
    while is_awaited && proposal.status == State::Approved && Instant::now() < deadline {
        sleep(POLL).await;
        proposal = reread(&mut owner, id).await?;
    }
    Ok(out.print([&proposal], || {
        [describe(&proposal), next_step(&proposal, &target.place)].concat()
    })?)
}

async fn reread(owner: &mut Owner, id: ProposalId) -> anyhow::Result<Proposal> {
    let after = ProposalId::new(i64::from(id.number()) - 1);
    let page = owner.call(&ListProposals { after, watched: false }).await?;
    page.into_iter().next().context("the hub has lost the proposal")
}

/// The change, with `-` before what goes and `+` before what comes.
fn describe(Proposal { id, status, edit, pointer, before, .. }: &Proposal) -> Vec<String> {
    let place = match pointer {
        _ if edit.edit_kind == EditKind::Issue.as_str() => "a task".to_owned(),
        Some(pointer) => format!("{pointer} of {}", edit.file),
        None => format!("all of {}", edit.file),
    };
    let mut lines =
        vec![format!("{id}  {status}  {}: {place} in {}", edit.target, edit.repository)];
    lines.extend(before.iter().flat_map(|text| text.lines()).map(|line| format!("  - {line}")));
    lines.extend(edit.change.lines().map(|line| format!("  + {line}")));
    if !edit.reason.is_empty() {
        lines.push(format!("  Reason: {}", edit.reason));
    }
    lines
}

fn next_step(proposal @ Proposal { id, status, .. }: &Proposal, place: &Place) -> Vec<String> {
    let is_issue = proposal.edit.edit_kind == EditKind::Issue.as_str();
    let or_merge = |lead: &str, otherwise: String| match merge_commands(proposal, place) {
        Some(commands) if !is_issue => [vec![lead.to_owned()], commands].concat(),
        _ => vec![otherwise],
    };
    match (status, Delivered::of(proposal)) {
        (State::PendingApproval, _) => {
            vec![format!("  Decide with `lugger approve {id}` or `lugger decline {id}`.")]
        }
        (State::Approved, _) => or_merge(
            "  Once Bellbuoy has run (`lugger up`) and made its branch, merge it with:",
            "  It goes to the forge when Bellbuoy next runs (`lugger up`).".into(),
        ),
        (State::Building, Some(Delivered::Task(task))) => {
            vec![format!("  It is a task for a person, and is live once that is closed: {task}")]
        }
        (State::Building, Some(Delivered::Change(change))) => or_merge(
            "  It is live once you merge its branch:",
            format!("  It is live once this is merged: {change}"),
        ),
        (State::Failed, _) => {
            vec!["  It could not be delivered. `lugger status` says why.".into()]
        }
        _ => Vec::new(),
    }
}

/// A bare repository cannot merge, so these go through a clone.
fn merge_commands(Proposal { id, edit, .. }: &Proposal, place: &Place) -> Option<Vec<String>> {
    let repo = edit.repository.parse().ok()?;
    let repo = bellbuoy::local_repository(&place.settings().ok()?, &place.data, &repo)?;
    let clone = place.data.join("merges").join(id.to_string());
    let [repo, clone] = [repo, clone].map(|path| shell_word(&path.to_string_lossy()));
    Some(vec![
        format!("    git clone {repo} {clone}"),
        format!("    git -C {clone} pull --no-rebase --no-edit origin edit/{id}"),
        format!("    git -C {clone} push origin HEAD"),
    ])
}
