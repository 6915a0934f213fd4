//! Weighs the first rows of a sheet to find its header and its columns.

use std::collections::HashSet;

use address::has_scheme;

use super::headings::{self, address_rank, is_address_heading, is_aside, is_other, title_rank};
use crate::cell::Cell;
use crate::limits::SAMPLE_ROWS;
use crate::verdict::{HEADINGS, STILL_DISMISSED, VERDICTS};
use crate::{Choices, Column, Error, Role, Row, column};

/// How many rows with links, such as `Source: https://…`, may stand above a clear header.
const MAX_LINKS_ABOVE: usize = 2;

const SAMPLE_BYTES: usize = 80;

/// How an export of Lugger's begins.
const EXPORT_HEADINGS: [&str; 4] = ["id", "title", "link", "mark"];

/// The rows that are not empty, in three parts.
pub(super) struct Table<'a> {
    pub(super) above: Vec<&'a Row>,
    pub(super) header: Option<&'a Row>,
    pub(super) body: Vec<&'a Row>,
    pub(super) width: usize,
}

impl<'a> Table<'a> {
    pub(super) fn new(rows: &'a [Row], choices: &Choices) -> Self {
        let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let filled = rows.iter().filter(|row| !row.cells.is_empty());
        let mut above: Vec<_> = filled.take(SAMPLE_ROWS).collect();
        let (header, start) = match header(&above, choices) {
            Some(at) => (Some(above.remove(at)), at),
            // In a list of one column nothing tells a title from a mistake, so each gets a verdict.
            None if width == 1 => (None, 0),
            None => (None, above.iter().position(|row| !row.is_caption()).unwrap_or(0)),
        };
        let body = above.split_off(start);
        Self { above, header, body, width }
    }

    pub(super) fn column(&self, index: usize) -> Column {
        let sample = self.cells(index).next().map_or("", Cell::shown);
        Column {
            index,
            heading: self.heading(index).to_owned(),
            sample: screen::one_line(sample, SAMPLE_BYTES),
        }
    }

    fn heading(&self, column: usize) -> &str {
        self.header.map_or("", |row| row.text(column))
    }

    fn cells(&self, column: usize) -> impl Iterator<Item = &Cell> {
        self.body.iter().filter_map(move |row| row.cells.get(column)).filter(|c| !c.is_empty())
    }

    /// The column that a person named.
    pub(super) fn chosen(&self, name: &str) -> Result<usize, Error> {
        let name = name.trim();
        let headed = (0..self.width).find(|&column| same(self.heading(column), name));
        let numbered = || name.parse::<usize>().ok()?.checked_sub(1);
        let found = headed.or_else(numbered).or_else(|| column::index(name));
        found.filter(|&column| column < self.width).ok_or_else(|| {
            Error::NoSuchColumn(name.into(), (0..self.width).map(|c| self.column(c)).collect())
        })
    }

    pub(super) fn address_column(&self) -> Result<usize, Error> {
        // A bare domain may be a name, and a mention may be a remark, so they count for less.
        let weight = |cell: &Cell| match cell.link() {
            Ok(Some(link)) if link.whole && has_scheme(link.address) => 2,
            Ok(None) => 0,
            _ => 1_usize,
        };
        let weights: Vec<usize> =
            (0..self.width).map(|c| self.cells(c).map(weight).sum()).collect();
        let rank = |&column: &usize| address_rank(self.heading(column));
        let Some(&most) = weights.iter().max().filter(|&&most| most > 0) else {
            let named = (0..self.width).rev().filter(|column| rank(column) > 0).max_by_key(rank);
            let only = self.width <= 1 || self.verdict_column() == Some(1);
            return named.or(only.then_some(0)).ok_or(Error::NoAddresses);
        };
        let mut likely: Vec<_> = (0..self.width).filter(|&c| weights[c] * 8 >= most).collect();
        let deep =
            |column: &usize| !is_aside(self.heading(*column)) && self.has_deep_links(*column);
        let rivals: Vec<_> = likely.iter().copied().filter(deep).collect();
        keep_best(&mut likely, rank);
        // "Website" may head the agencies' home pages, beside a column that has the tools.
        if !likely.iter().any(|&column| self.has_deep_links(column)) {
            likely.extend(rivals);
        }
        let most = likely.iter().map(|&column| weights[column]).max().unwrap_or(0);
        likely.retain(|&column| weights[column] * 3 > most * 2);
        match likely[..] {
            [first, ref others @ ..] if others.iter().all(|&c| self.agree(first, c)) => Ok(first),
            _ => Err(Error::WhichAddress(likely.into_iter().map(|c| self.column(c)).collect())),
        }
    }

    /// Whether most of a column's cells are links to more than a home page.
    fn has_deep_links(&self, column: usize) -> bool {
        let is_deep = |cell: &&Cell| {
            let link = cell.link().ok().flatten().filter(|link| link.whole);
            link.is_some_and(|link| {
                link.address.replacen("://", "", 1).trim_end_matches('/').contains('/')
            })
        };
        self.cells(column).filter(is_deep).count() * 2 > self.cells(column).count()
    }

    /// What a column's heading says it is for. One that has nothing in it is for nothing.
    pub(super) fn role(&self, column: usize) -> Option<Role> {
        let heading = self.heading(column);
        let is_export = EXPORT_HEADINGS.iter().zip(0..).all(|(name, c)| self.heading(c) == *name);
        match headings::role(heading) {
            _ if is_export && headings::EXPORTED.contains(&heading) => Some(Role::Exported),
            Role::LeftOut if heading.is_empty() && self.cells(column).next().is_none() => None,
            role => Some(role),
        }
    }

    /// Whether two columns give the same address in every row, so that either will do.
    fn agree(&self, one: usize, other: usize) -> bool {
        let key = |row: &Row, column: usize| {
            let link = row.cells.get(column)?.link().ok()??;
            Some(address::Rules::default().normalize_typed(link.address).ok()?.key())
        };
        self.body.iter().all(|row| key(row, one) == key(row, other))
    }

    pub(super) fn title_column(&self, address: usize) -> Result<Option<usize>, Error> {
        let ours = self.verdict_column().map_or(0..0, |first| first..first + HEADINGS.len());
        let others = (0..self.width).filter(|column| *column != address && !ours.contains(column));
        let rank = |&column: &usize| title_rank(self.heading(column));
        let is_text = |cell: &Cell| !has_scheme(cell.shown());
        let mut named: Vec<_> =
            others.clone().filter(|c| rank(c) > 0 && self.cells(*c).any(is_text)).collect();
        keep_best(&mut named, rank);

        // The text of a link is a better title than a guess, or than a description.
        let labelled = |cell: &Cell| matches!(cell.link(), Ok(Some(link)) if link.label.is_some());
        let needs_none = self.cells(address).all(labelled);
        match named[..] {
            [] if needs_none => Ok(None),
            [first, ..] if needs_none && rank(&first) <= 2 => Ok(None),
            [] => Ok(others.into_iter().find(|&column| self.reads_as_titles(column))),
            [only] => Ok(Some(only)),
            _ => Err(Error::WhichTitle(named.into_iter().map(|c| self.column(c)).collect())),
        }
    }

    /// Whether a column mostly holds words that differ from row to row.
    fn reads_as_titles(&self, column: usize) -> bool {
        let is_wordy = |text: &&str| {
            let letters = text.chars().filter(|c| c.is_alphabetic()).count();
            letters * 2 > text.chars().count() && !text.contains('@') && !text.contains("://")
        };
        let titles: HashSet<_> = self.cells(column).map(Cell::shown).filter(is_wordy).collect();
        !is_other(self.heading(column)) && titles.len() * 2 > self.cells(column).count()
    }

    /// Where an earlier run put its verdicts.
    pub(super) fn verdict_column(&self) -> Option<usize> {
        let is_headed = |first: usize| match self.header {
            Some(header) => (first..).zip(HEADINGS).all(|(c, name)| same(header.text(c), name)),
            None => self.cells(first).next().is_some(),
        };
        // People have columns of those names too.
        let is_ours =
            |row: &Row, first| could_be_verdict(row, first) || same(row.text(first), HEADINGS[0]);
        (1..self.width)
            .find(|&first| is_headed(first) && self.body.iter().all(|row| is_ours(row, first)))
    }
}

/// Whether the three cells from `first` are empty, or a verdict with the id or reason that suits it.
fn could_be_verdict(row: &Row, first: usize) -> bool {
    match [0, 1, 2].map(|offset| row.text(first + offset)) {
        ["", "", ""] => true,
        ["refused", id, reason] => id.is_empty() && !reason.is_empty(),
        [verdict, id, "" | STILL_DISMISSED] => {
            VERDICTS.contains(&verdict) && (id.is_empty() || id.starts_with("PA-"))
        }
        _ => false,
    }
}

/// The place of the header among `rows`.
fn header(rows: &[&Row], choices: &Choices) -> Option<usize> {
    let is_data = |row: &Row| row.cells.iter().any(Cell::is_link);
    let first = rows.iter().position(|row| is_data(row)).unwrap_or(rows.len());
    let is_chosen = |text| choices.address_column.as_deref().is_some_and(|name| same(name, text));
    let names_links = |at: usize| {
        rows[at].filled().any(|(column, cell)| {
            let text = cell.shown();
            let is_link = |row: &&Row| row.cells.get(column).is_some_and(Cell::has_link);
            let named = is_chosen(text) || address_rank(text) > 0 && !cell.has_link();
            named && rows[at + 1..].iter().any(is_link)
                || first == rows.len() && is_address_heading(text)
        })
    };
    let filled = |at: usize| rows[at].filled().count();
    let has_columns = rows.get(first).is_some_and(|row| row.filled().count() > 1);

    // A title such as `Useful links` can pass for a heading, so the fullest row wins, then the last.
    let named = (0..first).filter(|&at| names_links(at)).max_by_key(|&at| filled(at));
    let named_below_links = || {
        let mut links = 0;
        let near = (first..rows.len()).take_while(|&at| {
            links += usize::from(is_data(rows[at]));
            links <= MAX_LINKS_ABOVE
        });
        near.filter(|&at| !is_data(rows[at]) && filled(at) > 1).find(|&at| {
            rows[at].cells.iter().any(|cell| is_address_heading(cell.shown())) && names_links(at)
        })
    };
    let unnamed = || {
        let (column, _) = rows.get(first)?.filled().find(|(_, cell)| cell.is_link())?;
        let heads_it = |at: usize| !rows[at].text(column).is_empty() && !rows[at].has_link();
        (0..first).rev().filter(|&at| filled(at) > 1 && heads_it(at)).max_by_key(|&at| filled(at))
    };
    let wide = named.filter(|&at| filled(at) > 1 || !has_columns);
    wide.or_else(named_below_links).or_else(unnamed).or(named)
}

fn same(heading: &str, name: &str) -> bool {
    heading.to_lowercase() == name.to_lowercase()
}

fn keep_best(columns: &mut Vec<usize>, rank: impl Fn(&usize) -> u8) {
    let best = columns.iter().map(&rank).max();
    columns.retain(|column| Some(rank(column)) == best);
}
