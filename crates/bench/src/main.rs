//! Measures Lugger beside its peers, in one run, on workloads that it generates. See docs/performance.md.
#![expect(clippy::cast_precision_loss, reason = "counts become rates, and are far below 2^52")]

mod add;
mod addresses;
mod events;
mod footprint;
mod growth;
mod http;
mod lab;
mod links;
mod loads;
mod portal;
mod queue;
mod reports;
mod search;
mod sweep;

use std::fmt;

use clap::{Parser, ValueEnum};

use crate::lab::Lab;

#[derive(Parser)]
#[command(about)]
struct Cli {
    /// The benchmarks to run; left out, all of them
    benchmarks: Vec<Benchmark>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Benchmark {
    Normalize,
    Sweep,
    Links,
    Queue,
    Batches,
    Add,
    Reports,
    Events,
    Memory,
    Idle,
    Loads,
    Portal,
    Search,
    Growth,
}

/// One line of the result.
struct Figure {
    what: &'static str,
    unit: &'static str,
    ours: f64,
    peer: Option<(&'static str, f64)>,
}

impl Figure {
    fn alone(what: &'static str, unit: &'static str, ours: f64) -> Self {
        Self { what, unit, ours, peer: None }
    }

    fn beside(self, peer: &'static str, theirs: f64) -> Self {
        Self { peer: Some((peer, theirs)), ..self }
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = |value: f64| format!("{value:.*}", if value < 100.0 { 2 } else { 0 });
        write!(f, "| {} | {} {} |", self.what, number(self.ours), self.unit)?;
        match self.peer {
            Some((peer, theirs)) => {
                write!(f, " {peer}: {} | {:.2} |", number(theirs), self.ours / theirs)
            }
            None => write!(f, " | |"),
        }
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let Cli { benchmarks } = Cli::parse();
    anyhow::ensure!(!cfg!(debug_assertions), "build with --release");
    println!("| Work | Lugger | Peer | Ratio |\n| --- | --- | --- | --- |");
    println!(
        "{}",
        Figure::alone("The disk: 4 KiB appended and synced", "a second", Lab::new()?.fsync_rate()?)
    );
    let benchmarks = if benchmarks.is_empty() { Benchmark::value_variants() } else { &benchmarks };
    // All stay until the end, because ext4 is slow to create files just after it has deleted many.
    let labs: Vec<_> = benchmarks.iter().map(|_| Lab::new()).collect::<Result<_, _>>()?;
    for (benchmark, lab) in benchmarks.iter().zip(&labs) {
        let figures = match benchmark {
            Benchmark::Normalize => Ok(addresses::run()),
            Benchmark::Sweep => sweep::run(lab).await,
            Benchmark::Links => links::run(lab).await,
            Benchmark::Queue => queue::single(lab).await,
            Benchmark::Batches => queue::batched(lab).await,
            Benchmark::Add => add::run(lab),
            Benchmark::Reports => reports::run(lab).await,
            Benchmark::Events => events::run(lab).await,
            Benchmark::Memory => footprint::workers(lab).await,
            Benchmark::Idle => footprint::idle(lab).await,
            Benchmark::Loads => loads::run(lab).await,
            Benchmark::Portal => portal::run(lab).await,
            Benchmark::Search => search::run(lab).await,
            Benchmark::Growth => growth::run().await,
        };
        for figure in figures? {
            println!("{figure}");
        }
    }
    Ok(())
}
