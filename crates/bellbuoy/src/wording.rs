//! The words for a task that are the same wherever it is shown.

use contract::x1::Task;

/// A task's title, as ClearedStack writes it. It holds no text from any message.
pub(crate) fn title(task: &Task) -> String {
    format!("{}: {} [{}]", task.worker, task.code, task.fingerprint.short())
}
