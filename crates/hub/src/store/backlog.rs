//! Rows that wait to be inserted together, because a statement for each would cost a round trip for each.

use super::Value;

/// The most rows in one statement.
const MAX_ROWS: usize = 128;

/// The waiting rows of one `INSERT … VALUES (…)`.
pub(super) struct Backlog {
    pub(super) sql: &'static str,
    rows: Vec<Vec<Value<'static>>>,
}

impl Backlog {
    pub(super) fn new(sql: &'static str) -> Self {
        Self { sql, rows: Vec::new() }
    }

    /// A row's repeat needs the next statement, because one upsert may not touch a row twice.
    pub(super) fn has_room_for(&self, row: &[Value]) -> bool {
        self.rows.len() < MAX_ROWS && !self.rows.iter().any(|waiting| waiting == row)
    }

    pub(super) fn push(&mut self, row: &[Value]) {
        self.rows.push(row.iter().cloned().map(Value::into_owned).collect());
    }

    /// Takes the earliest rows as one statement. Their number is a power of two, so that few need preparing.
    pub(super) fn take(&mut self) -> Option<(String, Vec<Value<'static>>)> {
        let (count, width) = (1 << self.rows.len().checked_ilog2()?, self.rows[0].len());
        let params = self.rows.drain(..count).flatten().collect();
        Some((widen(self.sql, count, width), params))
    }
}

/// Repeats a statement's tuple for `count` rows of `width` parameters each.
fn widen(sql: &str, count: usize, width: usize) -> String {
    let (head, rest) = sql.split_once("VALUES (").expect("an insert with a tuple");
    let (tuple, tail) = rest.split_once(')').expect("a closed tuple");
    let cell = |row: usize, cell: &str| match cell.strip_prefix('?').map(str::parse::<usize>) {
        Some(Ok(number)) => format!("?{}", row * width + number),
        _ => cell.to_owned(),
    };
    let cells = |row| tuple.split(", ").map(|it| cell(row, it)).collect::<Vec<_>>().join(", ");
    format!("{head}VALUES ({}){tail}", (0..count).map(cells).collect::<Vec<_>>().join("), ("))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_leave_in_order_in_statements_of_few_shapes() {
        let mut backlog =
            Backlog::new("INSERT INTO t (a, b, c) VALUES (?1, 0, ?1) ON CONFLICT (a)");
        let rows = [1, 2, 3].map(Value::Integer);
        rows.chunks(1).for_each(|row| backlog.push(row));
        assert!(!backlog.has_room_for(&rows[..1]));

        let two = "INSERT INTO t (a, b, c) VALUES (?1, 0, ?1), (?2, 0, ?2) ON CONFLICT (a)";
        assert_eq!(backlog.take(), Some((two.to_owned(), rows[..2].to_vec())));
        assert_eq!(backlog.take(), Some((backlog.sql.to_owned(), rows[2..].to_vec())));
        assert_eq!(backlog.take(), None);
    }
}
