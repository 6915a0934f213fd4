//! Normalizing and hashing, beside the `url` crate's parsing alone.

use std::hint::black_box;
use std::time::Instant;

use crate::Figure;

const ADDRESSES: usize = 200_000;
const ROUNDS: usize = 7;

/// Of twenty addresses, twelve are clean, and the rest are as found in pages and in mail.
fn address(n: usize) -> String {
    let host = [
        "www.sba.gov",
        "acquisition.gov",
        "procure.example-county.gov",
        "www.gsa.gov",
        "apex.example.org",
    ][n % 7 % 5];
    match n % 20 {
        0..=5 => format!("https://{host}/federal-contracting/contracting-guide/size-standards-{n}"),
        6..=8 => format!("https://{host}/sites/default/files/2026-04/SF-{n}_Instructions.pdf"),
        9 | 10 => format!(
            "https://sam.gov/api/prod/opps/v3/opportunities/resources/files/{n:032x}/download"
        ),
        11 => format!("https://{host}/search?naics={n}&state=VA"),
        12 | 13 => format!("https://{host}/tools/calculator-{n}/"),
        14 => format!("https://{host}/far/part-{n}#FAR_52_212"),
        15 => format!(
            "https://{host}/news/{n}?utm_source=newsletter&utm_medium=email&utm_campaign=fy27"
        ),
        16 => format!("http://{host}/bids/index.html?year=2027&id={n}"),
        17 => format!("HTTPS://{}/Forms/Bid%20Bond%20{n}.docx", host.to_uppercase()),
        18 => format!(
            "https://{host}/bso/detail.do;jsessionid=7C1D9E40A2B84F6C93D05E7A{n:08X}?doc={n}"
        ),
        _ => format!(
            "https://gcc02.safelinks.protection.outlook.com/?url=https%3A%2F%2F{host}%2Fbid%3Fid%3D{n}&data=05%7C02%7C%7C8d1e&reserved=0"
        ),
    }
}

fn rate<T>(addresses: &[String], work: impl Fn(&str) -> T) -> f64 {
    let start = Instant::now();
    for address in addresses {
        black_box(work(address));
    }
    addresses.len() as f64 / start.elapsed().as_secs_f64()
}

pub fn run() -> Vec<Figure> {
    let addresses: Vec<_> = (0..ADDRESSES).map(address).collect();
    let rules = address::Rules::default();
    let (mut ours, mut theirs) = (0.0_f64, 0.0_f64);
    for _ in 0..ROUNDS {
        ours =
            ours.max(rate(&addresses, |text| rules.normalize(text).map(|address| address.key())));
        theirs = theirs.max(rate(&addresses, url::Url::parse));
    }
    vec![
        Figure::alone("Normalize and hash", "a second", ours).beside("`url` parsing alone", theirs),
    ]
}
