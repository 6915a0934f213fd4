//! The step table: who holds a record in each state, where they may move it, and whose turn is next.

use jiff::SignedDuration;

use crate::State::{
    Approved, Building, Declined, Discovered, Linked, Live, Merged, Observed, Parked,
    PendingApproval, Recorded, Rejected, Retired, Scored, ScreenedOut,
};
use crate::{Lane, RecordId, State};

/// One thing that a worker may do with a record it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    /// Who holds the record.
    pub worker: &'static str,
    /// The state in which they hold it.
    pub from: State,
    /// The state to which they complete it.
    pub to: State,
    /// The step that follows, unless the record has come to rest.
    pub next: Option<Next>,
}

/// The step that a move queues.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Next {
    /// Whose step it is.
    pub worker: &'static str,
    /// Its lane, where that is not the lane of the step before.
    pub lane: Option<Lane>,
    /// How long it waits before it is offered.
    pub after: SignedDuration,
}

const fn row(worker: &'static str, from: State, to: State, next: Option<Next>) -> Move {
    Move { worker, from, to, next }
}

const fn then(worker: &'static str) -> Next {
    Next { worker, lane: None, after: SignedDuration::ZERO }
}

const fn urgently(worker: &'static str) -> Next {
    Next { lane: Some(Lane::Urgent), ..then(worker) }
}

const WEEKLY_CHECK: Next = Next {
    worker: "tidegauge",
    lane: Some(Lane::Backfill),
    after: SignedDuration::from_hours(7 * 24),
};

/// The moves of an item.
pub const ITEM_MOVES: &[Move] = &[
    row("trawl", Discovered, Recorded, Some(then("sextant"))),
    row("trawl", Discovered, Rejected, None),
    row("sextant", Recorded, Observed, Some(then("assay"))),
    row("assay", Observed, Scored, Some(then("countersign"))),
    row("assay", Observed, ScreenedOut, Some(then("countersign"))),
    row("countersign", Scored, Approved, Some(then("waybill"))),
    row("countersign", Scored, Linked, Some(then("chartroom"))),
    row("countersign", Scored, Merged, Some(then("chartroom"))),
    row("countersign", Scored, Parked, None),
    row("countersign", Scored, Rejected, None),
    row("countersign", ScreenedOut, Observed, Some(then("assay"))),
    row("waybill", Approved, Approved, Some(then("moldloft"))),
    row("moldloft", Approved, Building, Some(then("shakedown"))),
    row("shakedown", Building, Building, Some(then("chartroom"))),
    row("shakedown", Building, Parked, None),
    row("chartroom", Building, Live, Some(WEEKLY_CHECK)),
    row("chartroom", Linked, Linked, None),
    row("chartroom", Merged, Merged, None),
    row("chartroom", Retired, Retired, None),
    row("tidegauge", Live, Live, Some(WEEKLY_CHECK)),
    row("tidegauge", Live, Retired, Some(urgently("chartroom"))),
];

/// The moves of a proposal. It goes on from `building` to `live` without a step.
pub const PROPOSAL_MOVES: &[Move] = &[
    row("countersign", PendingApproval, Approved, Some(urgently("bellbuoy"))),
    row("countersign", PendingApproval, Declined, None),
    row("bellbuoy", Approved, Building, None),
];

/// The states in which contract v1 lets a worker pause an item.
pub const PAUSABLE: &[State] = &[Recorded, Observed, Approved, Building, Live];

/// The row that lets `worker` move `record` between two states, if there is one.
pub fn find(record: RecordId, worker: &str, from: State, to: State) -> Option<&'static Move> {
    let moves = match record {
        RecordId::Item(_) => ITEM_MOVES,
        RecordId::Proposal(_) => PROPOSAL_MOVES,
    };
    moves.iter().find(|row| row.worker == worker && row.from == from && row.to == to)
}

/// Whether `name` has steps of its own in the table.
pub fn is_worker(name: &str) -> bool {
    ITEM_MOVES.iter().chain(PROPOSAL_MOVES).any(|row| row.worker == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_queued_step_has_a_way_out() {
        for moves in [ITEM_MOVES, PROPOSAL_MOVES] {
            for row in moves {
                let Some(next) = row.next else { continue };
                let way_out = |out: &Move| out.worker == next.worker && out.from == row.to;
                assert!(moves.iter().any(way_out), "{row:?}");
            }
        }
    }
}
