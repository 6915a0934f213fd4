//! Draws a step table: the shortest way to `live` runs down the left, and every other state stands beside it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use contract::State;
use contract::table::Move;
use maud::{Markup, html};

use crate::words::grouped;

const WIDTH: usize = 400;
const BOX_WIDTH: usize = 152;
const BOX_HEIGHT: usize = 36;
const SIDE_X: usize = WIDTH - BOX_WIDTH - 2;
/// From the top of one box to that of the next: on the main way, and at the least beside it.
const MAIN_STEP: usize = 96;
const SIDE_STEP: usize = 50;

/// Who may make each move between two states.
type Arrows = BTreeMap<(State, State), &'static str>;

/// The shortest way from `start` to `live`.
fn main_way(arrows: &Arrows, start: State) -> Vec<State> {
    let mut ways = VecDeque::from([vec![start]]);
    while let Some(way) = ways.pop_front() {
        if way.last() == Some(&State::Live) {
            return way;
        }
        let onward =
            arrows.keys().filter(|(from, to)| way.last() == Some(from) && !way.contains(to));
        ways.extend(onward.map(|&(_, to)| [&way[..], &[to]].concat()));
    }
    vec![start]
}

/// The top left corner of each state's box. One beside the main way stands level with those that lead to it.
fn place(arrows: &Arrows, start: State) -> BTreeMap<State, (usize, usize)> {
    let way = main_way(arrows, start).into_iter().enumerate();
    let mut places: BTreeMap<_, _> =
        way.map(|(rank, state)| (state, (2, 2 + rank * MAIN_STEP))).collect();
    let wish = |state| {
        let leading = arrows.keys().filter(|&&(_, to)| to == state);
        let levels: Vec<_> = leading.filter_map(|(from, _)| Some(places.get(from)?.1)).collect();
        (levels.iter().sum::<usize>() / levels.len().max(1), state)
    };
    let states = arrows.keys().flat_map(|&(from, to)| [from, to]);
    let aside: BTreeSet<_> = states.filter(|state| !places.contains_key(state)).map(wish).collect();
    let mut free = 0;
    for (wished, state) in aside {
        let y = wished.max(free);
        places.insert(state, (SIDE_X, y));
        free = y + SIDE_STEP;
    }
    places
}

fn path((from_x, from_y): (usize, usize), (to_x, to_y): (usize, usize)) -> String {
    if from_x == to_x {
        return format!("M{} {}V{}", from_x + 30, from_y + BOX_HEIGHT, to_y - 2);
    }
    // A way back runs a little lower than the way out.
    let (start, end, drop) = if from_x < to_x {
        (from_x + BOX_WIDTH, to_x - 2, 18)
    } else {
        (from_x, to_x + BOX_WIDTH + 2, 29)
    };
    let (middle, from_y, to_y) = (start.midpoint(end), from_y + drop, to_y + drop);
    format!("M{start} {from_y}C{middle} {from_y} {middle} {to_y} {end} {to_y}")
}

/// Short enough to leave room for a count.
fn label(state: State) -> String {
    if state == State::PendingApproval {
        "pending".into()
    } else {
        state.as_str().replace('_', " ")
    }
}

fn arrows(moves: &[Move]) -> Arrows {
    moves.iter().filter(|it| it.from != it.to).map(|it| ((it.from, it.to), it.worker)).collect()
}

/// The diagram of `moves`, with a count in each state. `name` must be unique in the page.
pub(super) fn draw(name: &str, moves: &[Move], counts: &BTreeMap<State, u64>) -> Markup {
    let Some(first) = moves.first() else { return html! {} };
    let arrows = arrows(moves);
    let places = place(&arrows, first.from);
    let height = places.values().map(|(_, y)| y + BOX_HEIGHT + 2).max().unwrap_or_default();
    let workers = |state| {
        let mut workers: Vec<_> =
            moves.iter().filter(|it| it.from == state).map(|it| it.worker).collect();
        workers.dedup();
        workers.join(", ")
    };
    html! {
        svg.diagram viewBox={ "0 0 " (WIDTH) " " (height) } role="group" aria-label={ "The states of " (name) } {
            marker id=(name) viewBox="0 0 8 8" refX="7" refY="4" markerWidth="6" markerHeight="6" orient="auto" {
                path d="M0 0L8 4L0 8z" {}
            }
            @for (from, to) in arrows.keys() {
                @let (start, end) = (places[from], places[to]);
                path.arrow d=(path(start, end)) marker-end={ "url(#" (name) ")" } {}
                @if start.0 == end.0 {
                    text.worker x=(start.0 + 40) y=(start.1 + BOX_HEIGHT + 34) aria-hidden="true" { (workers(*from)) }
                }
            }
            @for (state, (x, y)) in &places {
                @let count = counts.get(state).copied().unwrap_or_default();
                g.state.filled[count > 0] data-state=(state) {
                    rect x=(x) y=(y) width=(BOX_WIDTH) height=(BOX_HEIGHT) rx="8" {}
                    text x=(x + 10) y=(y + 23) { (label(*state)) }
                    text.count x=(x + BOX_WIDTH - 10) y=(y + 23) { (grouped(count)) }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use contract::table::ITEM_MOVES;

    use super::*;

    #[test]
    fn every_state_of_the_table_gets_a_box_that_touches_no_other() {
        let places = place(&arrows(ITEM_MOVES), State::Discovered);
        assert!(
            ITEM_MOVES
                .iter()
                .all(|it| places.contains_key(&it.from) && places.contains_key(&it.to))
        );
        assert_eq!(places[&State::Live].0, places[&State::Discovered].0);
        for (state, (x, y)) in &places {
            let near =
                places.values().filter(|other| other.0 == *x && other.1.abs_diff(*y) <= BOX_HEIGHT);
            assert_eq!(near.count(), 1, "{state}");
        }
    }
}
