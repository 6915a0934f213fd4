//! A Markdown table in which no title or address can leave its cell.

use std::io::{self, Write};

/// A Markdown table whose first column is a link.
#[derive(Debug)]
pub struct MarkdownWriter<W>(W);

impl<W: Write> MarkdownWriter<W> {
    /// Writes the header.
    pub fn new(mut output: W, headings: &[&str]) -> io::Result<Self> {
        writeln!(output, "| {} |\n|{}", headings.join(" | "), " --- |".repeat(headings.len()))?;
        Ok(Self(output))
    }

    /// Writes `title` as a link to the web address `link`, and then the other cells.
    pub fn row(&mut self, title: &str, link: &str, cells: &[&str]) -> io::Result<()> {
        write!(self.0, "| [{}]({}) |", escaped(title), destination(link))?;
        for cell in cells {
            write!(self.0, " {} |", escaped(cell))?;
        }
        writeln!(self.0)
    }

    /// Writes what is still buffered.
    pub fn finish(mut self) -> io::Result<()> {
        self.0.flush()
    }
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        match c {
            // Not every renderer takes a backslash before these.
            '<' => escaped.push_str("&lt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', c]),
            _ if c.is_control() => escaped.push(' '),
            _ => escaped.push(c),
        }
    }
    escaped
}

fn destination(link: &str) -> String {
    let mut escaped = String::new();
    for (at, c) in link.char_indices() {
        let after = &link[at + c.len_utf8()..];
        let ends_a_name = |c: char| !c.is_ascii_alphanumeric() && c != '#';
        match c {
            '\\' | '(' | ')' | '|' => escaped.extend(['\\', c]),
            // `&copy;` would be read as an entity.
            '&' if after.chars().find(|&c| ends_a_name(c)) == Some(';') => {
                escaped.push_str("&amp;");
            }
            ' ' => escaped.push_str("%20"),
            '<' => escaped.push_str("%3C"),
            '`' => escaped.push_str("%60"),
            _ if c.is_control() => {}
            _ => escaped.push(c),
        }
    }
    escaped
}
