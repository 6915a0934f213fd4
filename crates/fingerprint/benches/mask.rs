//! Times masking, on the `message` of each JSON line in the file that `MESSAGES` names.

use std::{env, error::Error, fs, hint::black_box, time::Instant};

const COUNT: usize = 10_000;

#[derive(serde::Deserialize)]
struct Report {
    message: String,
}

fn main() -> Result<(), Box<dyn Error>> {
    let Ok(file) = env::var("MESSAGES") else {
        println!("set MESSAGES to a JSON Lines file of failure reports");
        return Ok(());
    };
    let reports: Vec<Report> =
        fs::read_to_string(file)?.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    let masker = fingerprint::Masker::default();
    for _ in 0..5 {
        let start = Instant::now();
        for report in reports.iter().cycle().take(COUNT) {
            black_box(masker.pattern(&report.message));
        }
        println!("{COUNT} messages in {:.0?}", start.elapsed());
    }
    Ok(())
}
