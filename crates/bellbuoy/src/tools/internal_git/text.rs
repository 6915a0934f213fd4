//! What a task says, in Markdown.

use contract::Code;
use contract::x1::Task;
use jiff::Timestamp;

use crate::forge::quote;

/// Describes a failure to the person who will fix it.
pub(crate) fn describe(task: &Task) -> String {
    let Task { occurrences, kind, fingerprint, .. } = task;
    let pattern = quote(&task.pattern.replace('\n', " "));
    let (first, last) = (to_the_second(task.first_seen), to_the_second(task.last_seen));
    let (affected, advice) = (affected(task), advice(task.code));
    format!(
        "{pattern}\n\
         \n\
         - Occurrences: {occurrences}\n\
         - First seen: {first}\n\
         - Last seen: {last}\n\
         - Severity: {kind}\n\
         {affected}\
         - Fingerprint: `{fingerprint}`\n\
         \n\
         ## What to do next\n\
         \n\
         {advice}\n"
    )
}

fn to_the_second(time: Timestamp) -> String {
    format!("{time:.0}")
}

fn affected(task: &Task) -> String {
    let names: Vec<_> = task.affected.iter().map(|name| format!("`{name}`")).collect();
    match names.len() {
        0 => String::new(),
        count @ Task::MAX_AFFECTED.. => {
            format!("- Affected (the first {count}): {}\n", names.join(", "))
        }
        _ => format!("- Affected: {}\n", names.join(", ")),
    }
}

fn advice(code: Code) -> &'static str {
    match code {
        Code::Timeout => {
            "Something did not answer, or asked for a pause. Lugger retries its own steps until they\n\
             succeed. If the count keeps rising, check the service that the message names and the way to it."
        }
        Code::Parse => {
            "Some input was malformed or refused, so trying again unchanged will not help. Correct the input,\n\
             or the code that reads it. Then `lugger release ID` runs a held item again; a source runs again\n\
             by itself at its next scheduled time."
        }
        Code::NeedsSubtool => {
            "No rule covers this input, so its step is paused and nothing is lost. Add a sub-tool for it, or\n\
             correct the settings. The step runs again by itself when its worker starts with the change."
        }
    }
}
