//! Shows the verdicts as they come, and how far the work has got.

use std::io;

use curate::{Counts, Line};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use sheet::{Layout, Row};

use crate::commands::sources::verdicts;
use crate::output::{Output, count};
use crate::table::Table;

/// A bar for reading `size` bytes. It is drawn only if standard error is a terminal.
pub(super) fn progress(size: Option<u64>) -> ProgressBar {
    let template = if size.is_some() { "{wide_bar} {percent:>3}% {msg}" } else { "{msg}" };
    let style = ProgressStyle::with_template(template).unwrap_or(ProgressStyle::default_bar());
    ProgressBar::with_draw_target(size, ProgressDrawTarget::stderr())
        .with_style(style)
        .with_finish(ProgressFinish::AndClear)
}

/// The verdicts so far.
pub(super) struct Report {
    /// How the sheet was understood, until that has been said.
    layout: Option<String>,
    dry_run: bool,
    progress: ProgressBar,
    table: Table<4>,
    counts: Counts,
}

impl Report {
    pub(super) fn new(layout: &Layout, dry_run: bool, progress: ProgressBar) -> Self {
        let layout = (!layout.is_plain_list()).then(|| format!("Reading {layout}."));
        let table = Table::headed(["ROW", "VERDICT", "ID", "ADDRESS"]);
        Self { layout, dry_run, progress, table, counts: Counts::default() }
    }

    pub(super) fn print(
        &mut self,
        rows: &[(Row, Option<Line>)],
        out: &mut Output,
    ) -> io::Result<()> {
        let lines = || rows.iter().filter_map(|(_, line)| line.as_ref());
        lines().for_each(|line| self.counts.add(line));
        self.progress.set_message(self.rows());
        let text = || {
            for line in lines() {
                self.table.row(match line {
                    Line::Taken { row, verdict, id: Some(id), address } => {
                        [row, verdict, id, address]
                    }
                    Line::Taken { row, verdict, address, .. } => [row, verdict, &"", address],
                    Line::Refused { row, verdict, reason } => [row, verdict, &"", reason],
                });
            }
            self.layout.take().into_iter().chain(self.table.lines())
        };
        self.progress.suspend(|| out.print(lines(), text))
    }

    pub(super) fn summary(self) -> String {
        self.progress.finish_and_clear();
        let dry = if self.dry_run { " This was a dry run: nothing was recorded." } else { "" };
        format!("{}: {}.{dry}", self.rows(), verdicts(self.counts.taken, self.counts.refused))
    }

    fn rows(&self) -> String {
        count(self.counts.total(), "row")
    }
}
