//! Pages that wait for their visit, first in and first out, in a fixed space.

use std::collections::VecDeque;
use std::io::{BufRead, Write};

use super::frontier::{Role, Visit};

/// Some 40,000 ordinary addresses.
const MAX_BYTES: usize = 2 << 20;

/// A line for each page. Of its link, a line has only what differs from the one before.
pub(super) struct Queue {
    lines: VecDeque<u8>,
    last_in: String,
    last_out: String,
}

impl Queue {
    /// Its memory counts only once it is used, and growing would leave holes.
    pub fn new() -> Self {
        let lines = VecDeque::with_capacity(MAX_BYTES);
        Self { lines, last_in: String::new(), last_out: String::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Adds a page, unless there is no room. Its `link` is a URL, and so ASCII on one line.
    pub fn push(&mut self, link: &str, key: u64, depth: u32) -> bool {
        let shared = link.bytes().zip(self.last_in.bytes()).take_while(|(a, b)| a == b).count();
        let entry = format!("{key:x} {depth} {shared} {}\n", &link[shared..]);
        if self.lines.len() + entry.len() > MAX_BYTES {
            return false;
        }
        link.clone_into(&mut self.last_in);
        self.lines.write_all(entry.as_bytes()).is_ok()
    }

    pub fn pop(&mut self) -> Option<Visit> {
        let line = (&mut self.lines).lines().next()?.ok()?;
        let mut fields = line.splitn(4, ' ');
        let key = u64::from_str_radix(fields.next()?, 16).ok()?;
        let depth = fields.next()?.parse().ok()?;
        self.last_out.truncate(fields.next()?.parse().ok()?);
        self.last_out.push_str(fields.next()?);
        Some(Visit { link: self.last_out.as_str().into(), key, depth, role: Role::Page })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_come_out_as_they_went_in_and_make_room_for_more() {
        let link = |n: u32| format!("https://a.gov/{}/{n}", "folder".repeat(n as usize % 5));
        let mut queue = Queue::new();
        let taken = (0..100_000).find(|&n| !queue.push(&link(n), n.into(), n % 3)).unwrap();
        assert!(taken > 40_000 && queue.lines.capacity() <= MAX_BYTES);
        for n in 0..taken + 10 {
            if n == 100 {
                assert!((taken..taken + 10).all(|n| queue.push(&link(n), n.into(), n % 3)));
            }
            let Visit { link: found, key, depth, .. } = queue.pop().unwrap();
            assert_eq!((found.into(), key, depth), (link(n), n.into(), n % 3));
        }
        assert!(queue.is_empty() && queue.pop().is_none());
    }
}
