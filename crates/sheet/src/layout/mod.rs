//! Where a sheet keeps its addresses and titles, and what each row therefore offers.

mod headings;
mod table;

use std::fmt;
use std::ops::Range;

use address::has_scheme;
use prose::Field;

use self::headings::EXPORTED;
pub(crate) use self::headings::is_address_heading;
use self::table::Table;
use crate::cell::is_one_word;
use crate::verdict::HEADINGS;
use crate::{Choices, Column, Entry, Error, Exported, Flaw, Role, Row, guard};

const TOTALS: [&str; 4] = ["total", "totals", "subtotal", "grand total"];

/// How a sheet was understood. It is shown as a sentence, so that a wrong guess is seen.
#[derive(Clone, Debug)]
pub struct Layout {
    pub(crate) sheet: Option<String>,
    pub(crate) header: Option<u64>,
    /// The number of the first row below the titles and the header.
    start: u64,
    address: Column,
    title: Option<Column>,
    /// Every column of the person's own, those two among them.
    columns: Vec<(Column, Role)>,
    /// The first of the columns for verdicts.
    pub(crate) verdicts: usize,
    /// Whether an earlier run has already filled those columns.
    annotated: bool,
}

impl Layout {
    pub(crate) fn find(rows: &[Row], choices: &Choices) -> Result<Self, Error> {
        let table = Table::new(rows, choices);
        let address = match &choices.address_column {
            Some(name) => table.chosen(name)?,
            None => table.address_column()?,
        };
        let title = match choices.title_column.as_deref() {
            Some(name) if name.eq_ignore_ascii_case("none") => None,
            Some(name) => Some(table.chosen(name)?),
            None => table.title_column(address)?,
        };
        for row in table.above.iter().chain(table.body.iter().take_while(|row| row.is_caption())) {
            if let Some(marking) = row.filled().find_map(|(_, cell)| screen::marking(cell.shown()))
            {
                return Err(Error::Marked(row.number, marking));
            }
        }
        let earlier = table.verdict_column();
        let chosen = choices.roles.iter().map(|(name, role)| Ok((table.chosen(name)?, *role)));
        let chosen = chosen.collect::<Result<Vec<_>, Error>>()?;
        let chosen = |index| chosen.iter().rfind(|(column, _)| *column == index).map(|it| it.1);
        let title = title.filter(|&title| chosen(title).is_none());
        let role = |index| match earlier {
            _ if index == address => Some(Role::Address),
            _ if Some(index) == title => Some(Role::Title),
            Some(first) if (first..first + HEADINGS.len()).contains(&index) => None,
            _ => chosen(index).or_else(|| table.role(index)),
        };
        Ok(Self {
            columns: (0..table.width)
                .filter_map(|index| Some((table.column(index), role(index)?)))
                .collect(),
            sheet: None,
            header: table.header.map(Row::number),
            start: table.header.or(table.above.last().copied()).map_or(1, |row| row.number + 1),
            address: table.column(address),
            title: title.map(|title| table.column(title)),
            verdicts: earlier.unwrap_or(table.width.max(1)),
            annotated: earlier.is_some(),
        })
    }

    /// The person's own columns, and what each is read as.
    pub fn columns(&self) -> &[(Column, Role)] {
        &self.columns
    }

    fn columns_of(&self, role: Role) -> impl Iterator<Item = &Column> {
        self.columns.iter().filter(move |(_, its)| *its == role).map(|(column, _)| column)
    }

    /// The cells of `row` that have this role and some text, each with its heading.
    fn texts<'a>(&'a self, row: &'a Row, role: Role) -> impl Iterator<Item = (&'a str, String)> {
        let text = |column: &'a Column| (&*column.heading, guard::remove(row.text(column.index)));
        self.columns_of(role).map(text).filter(|(_, text)| !text.is_empty())
    }

    /// A paragraph for each such cell. Where there may be several notes, each says which it is.
    fn paragraphs(&self, row: &Row, role: Role) -> String {
        let is_labelled = role == Role::Note && self.columns_of(role).nth(1).is_some();
        let paragraph = |(heading, text): (&str, String)| {
            if is_labelled && !heading.is_empty() { format!("{heading}: {text}") } else { text }
        };
        self.texts(row, role).map(paragraph).collect::<Vec<_>>().join("\n\n")
    }

    fn exported(&self, row: &Row) -> Option<Box<Exported>> {
        self.columns_of(Role::Exported).next()?;
        let cell = |name| self.texts(row, Role::Exported).find(|(heading, _)| *heading == name);
        let [mark, kind, via, kept, mirrors] =
            EXPORTED.map(|name| cell(name).unwrap_or_default().1);
        Some(Box::new(Exported { mark, kind, via, kept, mirrors }))
    }

    /// Whether it is one column with no header, about which there is nothing to say.
    pub fn is_plain_list(&self) -> bool {
        self.sheet.is_none() && self.header.is_none() && self.verdicts == 1
    }

    /// The columns that an earlier run filled. If there was none, the empty range where they belong.
    pub(crate) fn earlier_verdicts(&self) -> Range<usize> {
        self.verdicts..self.verdicts + if self.annotated { HEADINGS.len() } else { 0 }
    }

    pub(crate) fn entry(&self, row: &Row) -> Option<Result<Entry, Flaw>> {
        let ours = self.earlier_verdicts();
        let mut theirs = row.filled().filter(|(column, _)| !ours.contains(column)).peekable();
        let text = row.text(self.address.index);
        // Lists that were pasted together repeat their header.
        let is_header = !text.is_empty() && text == self.address.heading;
        if row.number < self.start || theirs.peek().is_none() || is_header || is_trimming(row) {
            return None;
        }
        let prose = theirs.map(|(_, cell)| cell.shown());
        let mut prose = prose.filter(|text| !(has_scheme(text) && is_one_word(text)));
        Some(match prose.find_map(screen::marking_in_title) {
            Some(marking) => Err(Flaw::Marked(marking)),
            None => self.link(row),
        })
    }

    fn link(&self, row: &Row) -> Result<Entry, Flaw> {
        let cell = row.cells.get(self.address.index).filter(|cell| !cell.is_empty());
        let cell = cell.ok_or(Flaw::NoAddress)?;
        // What is no link goes on as it is, for the URL rules to say what is wrong with it.
        let field = if self.title.is_some() { Field::Address } else { Field::Line };
        let (address, label, remark) = cell
            .link_as(field)?
            .map_or((cell.shown(), None, None), |it| (it.address, it.label, it.remark));
        let title = self.title.as_ref().map(|title| row.text(title.index));
        let title = title.filter(|title| !title.is_empty()).or(label);
        // A label is screened alone as well, since a marking counts by where in a text it stands.
        if let Some(marking) = label.and_then(screen::marking_in_title) {
            return Err(Flaw::Marked(marking));
        }
        let mut entry = Entry {
            address: guard::remove(address),
            title: title.map(guard::remove),
            description: self.paragraphs(row, Role::Description),
            note: self.paragraphs(row, Role::Note),
            exported: self.exported(row),
            ..Entry::default()
        };
        if entry.description.is_empty() {
            remark.unwrap_or_default().clone_into(&mut entry.description);
        }
        for (heading, text) in self.texts(row, Role::Tags) {
            if headings::is_one_tag(heading, &text) {
                &mut entry.tags
            } else {
                &mut entry.tag_lists
            }
            .push(text);
        }
        Ok(entry)
    }
}

/// Whether a row is a total, a rule or a Markdown fence, which nobody expects a verdict on.
fn is_trimming(row: &Row) -> bool {
    let mut texts = row.filled().map(|(_, cell)| cell.shown());
    let Some(first) = texts.next() else { return false };
    let is_rule = |text: &str| text.contains("---") && text.chars().all(|c| "-: ".contains(c));
    let is_total = TOTALS.iter().any(|word| word.eq_ignore_ascii_case(first.trim_end_matches(':')));
    let has_only_numbers = texts.all(|text| !text.contains(char::is_alphabetic));
    (is_total || is_rule(first) || first.starts_with("```")) && has_only_numbers && !row.has_link()
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "addresses in column {}", self.address)?;
        let named =
            |role| self.columns_of(role).map(Column::to_string).collect::<Vec<_>>().join(" and ");
        let roles = [
            ("titles", Role::Title),
            ("descriptions", Role::Description),
            ("tags", Role::Tags),
            ("private notes", Role::Note),
        ];
        for (what, columns) in roles.map(|(what, role)| (what, named(role))) {
            if !columns.is_empty() {
                write!(f, ", {what} in column {columns}")?;
            }
        }
        write!(f, ", from row {}", self.start)?;
        self.sheet.as_ref().map_or(Ok(()), |sheet| write!(f, " of sheet {sheet}"))?;
        match named(Role::LeftOut).as_str() {
            "" => Ok(()),
            columns => write!(f, ". Left out: column {columns}"),
        }
    }
}
