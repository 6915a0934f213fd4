//! When each source and mirror is due, and where each source has got to. No I/O.

use contract::x1::{End, Profile, Queue, Work, backoff};
use contract::{Code, Digest, Name, Object};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

/// When something may be tried. The default is at once.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Turn {
    pub due: Timestamp,
    /// How many tries in a row have failed.
    pub failures: u32,
}

impl Turn {
    /// Follows an end that did not get the work done.
    pub fn put_off(&mut self, end: &End, now: Timestamp) {
        match end {
            End::Postpone { until } => self.due = *until,
            End::Fail(failure) => {
                self.failures = self.failures.saturating_add(1);
                self.due = failure.not_before.unwrap_or(now).max(now + backoff(self.failures));
            }
            _ => *self = Self::default(),
        }
    }
}

/// A step that is due at some time, and the name by which its end finds it again.
pub(super) struct Offer {
    pub subject: String,
    pub turn: Turn,
    pub work: Work,
}

/// A source or a mirror.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Chore {
    queue: Queue,
    name: Name,
    settings: Option<Digest>,
    every_ms: u64,
    last_run: Option<Timestamp>,
    cursor: Option<Object>,
    turn: Turn,
    paused: bool,
}

impl Chore {
    fn new(queue: Queue, name: &Name, settings: Option<Digest>, every_ms: u64) -> Self {
        let (name, turn) = (name.clone(), Turn::default());
        Self { queue, name, settings, every_ms, last_run: None, cursor: None, turn, paused: false }
    }

    fn next_run(&self) -> Turn {
        let every = SignedDuration::from_millis(self.every_ms.try_into().unwrap_or(i64::MAX));
        let due = self.last_run.map(|last| last.checked_add(every).unwrap_or(Timestamp::MAX));
        Turn { due: due.unwrap_or_default(), failures: 0 }
    }
}

/// The sources and mirrors, in the order of the settings.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Schedule(Vec<Chore>);

impl Schedule {
    /// Takes on the worker's settings. What they leave unchanged keeps its cursor and its time.
    pub fn announce(&mut self, profile: &Profile, rules_changed: bool) {
        let sources = (profile.sources.iter())
            .map(|it| Chore::new(Queue::Sources, &it.name, Some(it.settings), it.every_ms));
        let mirrors = (profile.mirrors.iter())
            .map(|it| Chore::new(Queue::Mirrors, &it.repo, None, it.every_ms));
        let carry_on = |new: Chore| {
            let same = |old: &&Chore| {
                (&old.queue, &old.name, old.settings) == (&new.queue, &new.name, new.settings)
            };
            let Some(old) = self.0.iter().find(same) else { return new };
            let mut chore = Chore { every_ms: new.every_ms, ..old.clone() };
            if profile.run_now || old.paused && rules_changed {
                (chore.turn, chore.paused) = (Turn::default(), false);
            } else if old.every_ms != new.every_ms {
                chore.turn = chore.next_run();
            }
            chore
        };
        self.0 = sources.chain(mirrors).map(carry_on).collect();
    }

    /// The chore of `queue` that is due first.
    pub fn next(&self, queue: &Queue) -> Option<Offer> {
        let waiting = self.0.iter().filter(|chore| chore.queue == *queue && !chore.paused);
        let Chore { name, cursor, turn, .. } = waiting.min_by_key(|chore| chore.turn.due)?.clone();
        let subject = name.to_string();
        let work = match queue {
            Queue::Sources => Work::Source { name, cursor },
            _ => Work::Mirror { repo: name },
        };
        Some(Offer { subject, turn, work })
    }

    pub fn checkpoint(&mut self, source: &str, cursor: &Object) {
        if let Some(chore) = self.find(&Queue::Sources, source) {
            chore.cursor = Some(cursor.clone());
        }
    }

    pub fn end(&mut self, queue: &Queue, name: &str, end: &End, now: Timestamp) {
        let Some(chore) = self.find(queue, name) else { return };
        match end {
            End::Postpone { .. } => return chore.turn.put_off(end, now),
            End::Fail(failure) => match failure.code {
                Code::Timeout => return chore.turn.put_off(end, now),
                Code::NeedsSubtool => chore.paused = true,
                // Tomorrow's document may be whole.
                Code::Parse => {}
            },
            End::Ran(run) if run.cursor.is_some() => chore.cursor.clone_from(&run.cursor),
            _ => {}
        }
        chore.last_run = Some(now);
        chore.turn = chore.next_run();
    }

    fn find(&mut self, queue: &Queue, name: &str) -> Option<&mut Chore> {
        self.0.iter_mut().find(|chore| chore.queue == *queue && chore.name == *name)
    }
}

#[cfg(test)]
mod tests {
    use contract::Origin;
    use contract::x1::{Failure, SourceRun, SourceSchedule};

    use super::*;

    fn profile(settings: &str, every_ms: u64) -> Profile {
        let (name, settings) = (Name::fixed("feed"), Digest::of(settings));
        let sources = vec![SourceSchedule { name, origin: Origin::SamGov, every_ms, settings }];
        Profile { sources, ..Profile::new(Digest::of(""), Vec::new(), Vec::new()) }
    }

    /// A source that runs every minute, after runs that ended thus at second 100.
    fn after(ends: &[End]) -> Schedule {
        let mut schedule = Schedule::default();
        schedule.announce(&profile("a", 60_000), true);
        for end in ends {
            schedule.end(&Queue::Sources, "feed", end, Timestamp::from_second(100).unwrap());
        }
        schedule
    }

    /// When the source is due, and whether it has a cursor.
    fn next(schedule: &Schedule) -> Option<(i64, bool)> {
        let Offer { turn, work, .. } = schedule.next(&Queue::Sources)?;
        Some((turn.due.as_second(), matches!(work, Work::Source { cursor: Some(_), .. })))
    }

    #[test]
    fn a_timeout_backs_off_and_a_bad_document_waits_for_the_next_run() {
        let timeout = End::Fail(Failure::timeout(""));
        assert_eq!(next(&after(&vec![timeout; 3])), Some((104, false)));
        assert_eq!(next(&after(&[End::Fail(Failure::parse(""))])), Some((160, false)));
    }

    #[test]
    fn a_paused_source_runs_again_only_when_the_rules_change() {
        let mut schedule = after(&[End::Fail(Failure::needs_subtool(""))]);
        for (rules_changed, wanted) in [(false, None), (true, Some((0, false)))] {
            schedule.announce(&profile("a", 60_000), rules_changed);
            assert_eq!(next(&schedule), wanted);
        }
    }

    #[test]
    fn a_cursor_outlasts_a_restart_and_a_new_period_but_not_new_settings() {
        let run = SourceRun { cursor: Some(Object::new()), ..SourceRun::default() };
        let mut schedule = after(&[End::Ran(run), End::Ran(SourceRun::default())]);
        for (settings, every_ms, wanted) in
            [("a", 60_000, (160, true)), ("a", 5000, (105, true)), ("b", 5000, (0, false))]
        {
            schedule.announce(&profile(settings, every_ms), true);
            assert_eq!(next(&schedule), Some(wanted));
        }
    }
}
