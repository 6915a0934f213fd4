//! What an alert says to a person, whatever carries it.

use contract::x1::{Alert, AlertReason, Severity, Task, Topic};
use url::Url;

use crate::wording::clip;

/// The most characters of a pattern or a target. With the rest, that fits every service's limit.
const MAX_QUOTED_CHARS: usize = 300;

/// The most characters of each pattern in a summary.
const MAX_LISTED_CHARS: usize = 80;

/// Few enough words for a phone's lock screen.
#[derive(Debug)]
pub(super) struct Notice {
    /// ASCII, and with no text from any message.
    pub title: String,
    /// Lines that others wrote, which a form must keep from taking effect.
    pub quoted: Vec<String>,
    /// One sentence of our own.
    pub remark: String,
    pub link: String,
    /// What the link leads to.
    pub label: &'static str,
    pub urgent: bool,
}

impl Notice {
    pub fn of(alert: &Alert, portal: &str) -> Self {
        match &alert.topic {
            Topic::Task(task) => Self::of_task(alert.reason, task, portal),
            Topic::Proposal { id, target } => Self {
                title: format!("Edit {id} waits for you"),
                quoted: vec![line(target, MAX_QUOTED_CHARS)],
                remark: "Nothing changes until you approve it.".into(),
                link: format!("{portal}/owner/proposals"),
                label: "Review the edit",
                urgent: false,
            },
            Topic::Summary { held, first } => Self {
                title: format!(
                    "{held} more {} held back",
                    if *held == 1 { "alert" } else { "alerts" }
                ),
                quoted: (first.iter())
                    .map(|task| {
                        line(&format!("{}: {}", task.worker, task.pattern), MAX_LISTED_CHARS)
                    })
                    .collect(),
                remark: "The hourly cap was reached. Every failure still has its task.".into(),
                link: tasks_page(portal),
                label: "See all tasks",
                urgent: first.iter().any(|task| task.kind != Severity::Error),
            },
        }
    }

    pub fn test(portal: &str) -> Self {
        Self {
            title: "Test alert from Lugger".into(),
            quoted: Vec::new(),
            remark: "Alerts reach you here. Nothing is wrong.".into(),
            link: tasks_page(portal),
            label: "See all tasks",
            urgent: false,
        }
    }

    fn of_task(reason: AlertReason, task: &Task, portal: &str) -> Self {
        let Task { worker, code, repo, occurrences, .. } = task;
        let what = match task.kind {
            Severity::Error => "failure",
            Severity::Drift => "drift",
            Severity::DeadLetter => "dead letter",
            Severity::Crash => "crash",
        };
        let title = match reason {
            AlertReason::Regression => format!("Back again: {what} in {worker}"),
            AlertReason::Escalation => format!("Now worse: {what} in {worker}"),
            _ => format!("New {what} in {worker}"),
        };
        let times = if *occurrences == 1 { "once".into() } else { format!("{occurrences} times") };
        Self {
            title,
            quoted: vec![line(&task.pattern, MAX_QUOTED_CHARS)],
            remark: format!("{code}, seen {times}. Task {} in {repo}.", task.fingerprint.short()),
            link: link(task, portal),
            label: "Open the task",
            urgent: task.kind != Severity::Error,
        }
    }
}

/// A task's own page if its forge has pages, and otherwise the portal's list.
pub(super) fn link(task: &Task, portal: &str) -> String {
    let url = task.delivery.as_ref().and_then(|delivery| Url::parse(&delivery.location).ok());
    let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
    url.map_or_else(|| tasks_page(portal), String::from)
}

fn tasks_page(portal: &str) -> String {
    format!("{portal}/owner/tasks")
}

fn line(text: &str, most: usize) -> String {
    clip(text, most).replace(char::is_control, " ")
}
