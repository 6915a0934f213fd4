//! The words for a task that are the same wherever it is shown.

use contract::x1::Task;

/// A task's title, as ClearedStack writes it. It holds no text from any message.
pub(crate) fn title(task: &Task) -> String {
    format!("{}: {} [{}]", task.worker, task.code, task.fingerprint.short())
}

/// At most `most` characters of `text`, and a sign if there were more.
pub(crate) fn clip(text: &str, most: usize) -> String {
    text.chars().take(most).chain(text.chars().nth(most).map(|_| '…')).collect()
}
