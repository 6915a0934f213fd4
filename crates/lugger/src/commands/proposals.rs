//! `lugger proposals`, `approve`, `decline`, `apply` and `close`: the owner's say over visitors' edits.

use std::time::Duration;

use anyhow::{Context, bail};
use contract::caller::BELLBUOY;
use contract::x1::{
    self, Apply, Approved, Call, CloseRequest, Decide, GetProposal, ListProposals, Proposal,
};
use contract::{ProposalId, State};
use curate::{Delivered, Outlook};
use tokio::time::{Instant, sleep};

use super::up;
use crate::output::{Output, shell_word};
use crate::owner::{Owner, Target};
use crate::place::Place;

/// How long `approve` and `apply` wait for a running Bellbuoy, so as to say what became of the edit.
const APPROVE_PATIENCE: Duration = Duration::from_secs(3);
const APPLY_PATIENCE: Duration = Duration::from_secs(30);
const POLL: Duration = Duration::from_millis(50);

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The proposal, such as EP-0001
    id: ProposalId,
    #[command(flatten)]
    target: Target,
}

#[derive(Debug, clap::Args)]
pub(crate) struct ApproveArgs {
    #[command(flatten)]
    proposal: Args,
    /// Approve this wording in place of the visitor's
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
    /// The text that `--text` replaces, where that has changed since the visitor began
    #[arg(long, value_name = "TEXT", requires = "text", allow_hyphen_values = true)]
    before: Option<String>,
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

pub(super) async fn approve(args: ApproveArgs, out: &mut Output) -> anyhow::Result<()> {
    let ApproveArgs { proposal: Args { id, target }, text, before } = args;
    let shown = text.map(|after| Approved { before, after, proposed_at: None });
    let mut owner = target.connect().await?;
    let mut proposal = act(&mut owner, id, &Decide { id, approve: true, shown }).await?;
    if !out.is_json() && owner.running_at().is_some() && has_bellbuoy(&mut owner).await? {
        proposal =
            wait(&mut owner, id, APPROVE_PATIENCE, |it| it.status == State::Approved).await?;
    }
    print(&proposal, &target, out)
}

async fn has_bellbuoy(owner: &mut Owner) -> anyhow::Result<bool> {
    let workers = owner.call(&x1::GetStatus {}).await?.workers;
    Ok(workers.iter().any(|it| it.name == *BELLBUOY && it.health.is_some()))
}

pub(super) async fn decline(Args { id, target }: Args, out: &mut Output) -> anyhow::Result<()> {
    let decision = Decide { id, approve: false, shown: None };
    print(&act(&mut target.connect().await?, id, &decision).await?, &target, out)
}

pub(super) async fn close(Args { id, target }: Args, out: &mut Output) -> anyhow::Result<()> {
    print(&act(&mut target.connect().await?, id, &CloseRequest { id }).await?, &target, out)
}

/// Succeeds only once the default branch has the change. With no hub running, it runs Bellbuoy itself.
pub(super) async fn apply(Args { id, target }: Args, out: &mut Output) -> anyhow::Result<()> {
    let mut owner = target.connect().await?;
    let is_asked = act(&mut owner, id, &Apply { id }).await?.publishing;
    let is_under_way = |it: &Proposal| it.publishing && it.status != State::Failed;
    let proposal = match owner.own_server() {
        Some(server) if is_asked => {
            up::run_bellbuoy_once(server, &target.place).await?;
            owner.call(&GetProposal { id }).await?
        }
        _ => wait(&mut owner, id, APPLY_PATIENCE, is_under_way).await?,
    };
    print(&proposal, &target, out)?;
    match proposal.status {
        State::Live => Ok(()),
        _ if is_under_way(&proposal) => {
            bail!("{id} is not published yet; Bellbuoy will do it as soon as it can")
        }
        _ => bail!("{id} was not published"),
    }
}

async fn act(
    owner: &mut Owner,
    id: ProposalId,
    call: &impl Call<Answer = Proposal>,
) -> anyhow::Result<Proposal> {
    let proposal = owner.call_if_known(call).await.context(id)?;
    proposal.with_context(|| format!("there is no proposal {id}; `lugger proposals` lists them"))
}

/// The proposal, once it is no longer `busy` or our `patience` has run out.
async fn wait(
    owner: &mut Owner,
    id: ProposalId,
    patience: Duration,
    busy: fn(&Proposal) -> bool,
) -> anyhow::Result<Proposal> {
    let deadline = Instant::now() + patience;
    loop {
        let proposal = owner.call(&GetProposal { id }).await?;
        if !busy(&proposal) || Instant::now() > deadline {
            return Ok(proposal);
        }
        sleep(POLL).await;
    }
}

fn print(proposal: &Proposal, target: &Target, out: &mut Output) -> anyhow::Result<()> {
    Ok(out
        .print([proposal], || [describe(proposal), next_step(proposal, &target.place)].concat())?)
}

/// The change, with `-` before what goes, `+` before what comes, and `=` before what is there now if that is neither.
fn describe(proposal: &Proposal) -> Vec<String> {
    let Proposal { id, status, edit, pointer, before, present, .. } = proposal;
    let place = match pointer {
        _ if proposal.is_request() => "a request".to_owned(),
        Some(pointer) => format!("{pointer} of {}", edit.file),
        None => format!("all of {}", edit.file),
    };
    let mut lines =
        vec![format!("{id}  {status}  {}: {place} in {}", edit.target, edit.repository)];
    for (sign, text) in [('-', before.as_ref()), ('+', Some(&edit.change)), ('=', present.as_ref())]
    {
        lines.extend(text.iter().flat_map(|it| it.lines()).map(|line| format!("  {sign} {line}")));
    }
    if !edit.reason.is_empty() {
        lines.push(format!("  Reason: {}", edit.reason));
    }
    lines
}

fn next_step(proposal: &Proposal, place: &Place) -> Vec<String> {
    let Proposal { id, status, present, problem, publishing, .. } = proposal;
    let (outlook, is_request) = (Outlook::of(proposal), proposal.is_request());
    let problem = problem.as_ref().map(|it| format!("  Its last try failed: {it}"));
    let or_merge = |lead: String| match merge_commands(proposal, place) {
        Some(commands) => {
            [vec![format!("{lead} Or merge its branch yourself:")], commands].concat()
        }
        None => vec![lead],
    };
    let lines = match (status, Delivered::of(proposal)) {
        (State::PendingApproval, _) if outlook.is_conflict => {
            let [before, text] =
                [present.as_deref().unwrap_or_default(), &outlook.after].map(shell_word);
            vec![
                "  Someone has changed the same words: `=` is what it reads now. Settle the text, or decline it:".into(),
                format!("    lugger approve {id} --before {before} --text {text}"),
            ]
        }
        (State::PendingApproval, _) => {
            let merged = present
                .as_ref()
                .map(|_| "  It now reads as `=` shows, and the change is merged into that.".into());
            merged
                .into_iter()
                .chain([format!("  Decide with `lugger approve {id}` or `lugger decline {id}`.")])
                .collect()
        }
        (State::Approved, _) if is_request => {
            vec!["  It becomes a task when Bellbuoy next runs (`lugger up`).".into()]
        }
        (State::Approved | State::Building, _) if *publishing => {
            vec!["  It is being published.".into()]
        }
        (State::Approved, _) => or_merge(format!(
            "  It waits for Bellbuoy (`lugger up`). Publish it with `lugger apply {id}`."
        )),
        (State::Building, Some(Delivered::Task(task))) => {
            vec![format!(
                "  It is a task for a person. Once it is done, `lugger close {id}` or close {task}"
            )]
        }
        (State::Building, Some(Delivered::Change(change))) => {
            or_merge(format!("  It is at {change}. Publish it with `lugger apply {id}`."))
        }
        (State::Failed, _) => vec![format!(
            "  `lugger release {id}` tries again, and `lugger decline {id}` gives up."
        )],
        _ => Vec::new(),
    };
    problem.into_iter().chain(lines).collect()
}

/// A bare repository cannot merge, so these go through a clone.
fn merge_commands(
    proposal @ Proposal { id, edit, .. }: &Proposal,
    place: &Place,
) -> Option<Vec<String>> {
    let repo = edit.repository.parse().ok()?;
    let repo = bellbuoy::local_repository(&place.settings().ok()?, &place.data, &repo)?;
    let branch = Delivered::branch(proposal).map_or_else(|| format!("edit/{id}"), shell_word);
    let clone = place.data.join("merges").join(id.to_string());
    let [repo, clone] = [repo, clone].map(|path| shell_word(&path.to_string_lossy()));
    Some(vec![
        format!("    git clone {repo} {clone}"),
        format!("    git -C {clone} pull --no-rebase --no-edit origin {branch}"),
        format!("    git -C {clone} push origin HEAD"),
    ])
}
