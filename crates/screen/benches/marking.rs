//! Times the search for markings, on every cell of the CSV file that `EXTRACT` names.

use std::{env, error::Error, fs, hint::black_box, time::Instant};

/// About the size of a daily extract.
const TOTAL_BYTES: usize = 235_000_000;

fn main() -> Result<(), Box<dyn Error>> {
    let Ok(file) = env::var("EXTRACT") else {
        println!("set EXTRACT to a SAM.gov extract");
        return Ok(());
    };
    let bytes = fs::read(file)?;
    let (text, ..) = encoding_rs::WINDOWS_1252.decode(&bytes);
    let rows: Vec<_> =
        csv::Reader::from_reader(text.as_bytes()).into_records().collect::<Result<_, _>>()?;
    let (start, mut read) = (Instant::now(), 0);
    for cell in rows.iter().flatten().cycle() {
        black_box(screen::marking(cell));
        read += cell.len() + 1;
        if read >= TOTAL_BYTES {
            break;
        }
    }
    println!("{read} bytes in {:.1?}", start.elapsed());
    Ok(())
}
