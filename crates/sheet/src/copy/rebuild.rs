//! Writes rows as a new workbook: their values and links, and nothing else.
//!
//! Each row goes straight into the archive. A library would hold every cell until the end, at a
//! kilobyte a row, or else put them in a temporary file, where an upload must never be.

use std::io::{self, BufWriter, Cursor, Write};

use quick_xml::escape::escape;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::cell::{Cell, has_scheme};
use crate::column;
use crate::stash::Stashed;

const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8" standalone="yes"?>"#;
const MAIN: &str = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
const RELATION: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const PACKAGE: &str = "http://schemas.openxmlformats.org/package/2006";
const MEDIA: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml";

/// Style 0 is plain, and style 1 is a link's.
const STYLES: &str = r#"<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font>
<font><u/><sz val="11"/><color rgb="FF0563C1"/><name val="Calibri"/></font></fonts>
<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="2"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>
<xf numFmtId="0" fontId="1" fillId="0" borderId="0" xfId="0" applyFont="1"/></cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>"#;

/// Past these, Excel takes a file to be damaged.
const MAX_ROWS: u64 = 1 << 20;
const MAX_CELL_CHARS: usize = 32_767;
const MAX_NAME_CHARS: usize = 31;
const MAX_LINKS: usize = 65_530;
const MAX_LINK_BYTES: usize = 2_079;

/// The least and the most that a column is wide, in characters.
const WIDTHS: (usize, usize) = (8, 100);

pub(super) fn workbook(name: &str, rows: &Stashed) -> io::Result<Vec<u8>> {
    let is_fit = (1..=MAX_NAME_CHARS).contains(&name.encode_utf16().count())
        && !name.contains(|c: char| c.is_control() || r"[]:*?/\".contains(c))
        && name.trim_matches('\'') == name;
    let name = escape(if is_fit { name } else { "Sheet1" });
    let types = format!(
        r#"<Types xmlns="{PACKAGE}/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Override PartName="/xl/workbook.xml" ContentType="{MEDIA}.sheet.main+xml"/>
<Override PartName="/xl/styles.xml" ContentType="{MEDIA}.styles+xml"/>
<Override PartName="/xl/worksheets/sheet1.xml" ContentType="{MEDIA}.worksheet+xml"/></Types>"#
    );
    let book = format!(
        r#"<workbook xmlns="{MAIN}" xmlns:r="{RELATION}"><sheets><sheet name="{name}" sheetId="1" r:id="worksheet"/></sheets></workbook>"#
    );
    let styles = format!(r#"<styleSheet xmlns="{MAIN}">{STYLES}</styleSheet>"#);

    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let mut part = |path: &str, write: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>| {
        zip.start_file(path, SimpleFileOptions::default())?;
        let mut xml = BufWriter::new(&mut zip);
        writeln!(xml, "{DECLARATION}")?;
        write(&mut xml)?;
        xml.flush()
    };
    for (path, text) in
        [("[Content_Types].xml", types), ("xl/workbook.xml", book), ("xl/styles.xml", styles)]
    {
        part(path, &mut |xml| xml.write_all(text.as_bytes()))?;
    }
    part("_rels/.rels", &mut |xml| relations(xml, [inner("officeDocument", "xl/workbook.xml")]))?;
    part("xl/_rels/workbook.xml.rels", &mut |xml| {
        relations(xml, [inner("worksheet", "worksheets/sheet1.xml"), inner("styles", "styles.xml")])
    })?;
    let mut links = Vec::new();
    part("xl/worksheets/sheet1.xml", &mut |xml| worksheet(xml, rows, &mut links))?;
    part("xl/worksheets/_rels/sheet1.xml.rels", &mut |xml| {
        relations(xml, links.iter().map(Link::relation))
    })?;
    Ok(zip.finish()?.into_inner())
}

fn relations(xml: &mut dyn Write, each: impl IntoIterator<Item = String>) -> io::Result<()> {
    write!(xml, r#"<Relationships xmlns="{PACKAGE}/relationships">"#)?;
    each.into_iter().try_for_each(|attributes| write!(xml, "<Relationship {attributes}/>"))?;
    write!(xml, "</Relationships>")
}

/// The relation to the one part of a `kind`, which is also its id.
fn inner(kind: &str, path: &str) -> String {
    format!(r#"Id="{kind}" Type="{RELATION}/{kind}" Target="{path}""#)
}

fn worksheet(xml: &mut dyn Write, rows: &Stashed, links: &mut Vec<Link>) -> io::Result<()> {
    write!(xml, r#"<worksheet xmlns="{MAIN}" xmlns:r="{RELATION}"><cols>"#)?;
    for (column, width) in (1..).zip(widths(rows)?) {
        write!(xml, r#"<col min="{column}" max="{column}" width="{width}" customWidth="1"/>"#)?;
    }
    write!(xml, "</cols><sheetData>")?;
    for row in rows.rows() {
        let row = row?;
        if row.number > MAX_ROWS {
            return Err(io::Error::other(format!("an XLSX file has no row {}", row.number)));
        }
        write!(xml, r#"<row r="{}">"#, row.number)?;
        for (column, value) in row.filled() {
            cell(xml, &format!("{}{}", column::letters(column), row.number), value, links)?;
        }
        write!(xml, "</row>")?;
    }
    write!(xml, "</sheetData>")?;
    if !links.is_empty() {
        write!(xml, "<hyperlinks>")?;
        links.iter().try_for_each(|link| write!(xml, "<hyperlink {}/>", link.anchor()))?;
        write!(xml, "</hyperlinks>")?;
    }
    write!(xml, "</worksheet>")
}

fn widths(rows: &Stashed) -> io::Result<Vec<usize>> {
    let (least, most) = WIDTHS;
    let mut widths = vec![least];
    for row in rows.rows() {
        let row = row?;
        widths.resize(widths.len().max(row.cells.len()), least);
        for (width, cell) in widths.iter_mut().zip(&row.cells) {
            *width = (cell.shown().chars().count() + 1).clamp(*width, most);
        }
    }
    Ok(widths)
}

fn cell(xml: &mut dyn Write, at: &str, cell: &Cell, links: &mut Vec<Link>) -> io::Result<()> {
    let Some(hidden) = &cell.hidden else {
        // `007` is text, though it would parse.
        return match cell.text.parse::<f64>() {
            Ok(number) if number.is_finite() && number.to_string() == cell.text => {
                write!(xml, r#"<c r="{at}"><v>{number}</v></c>"#)
            }
            _ => text(xml, at, 0, &cell.text),
        };
    };
    let (shown, target) = (cell.shown(), hidden.target.as_str());
    match Link::new(at, target).filter(|_| links.len() < MAX_LINKS) {
        Some(link) => {
            links.push(link);
            text(xml, at, 1, if shown.is_empty() { target } else { shown })
        }
        // Excel cannot link to everything, but the address need not be lost.
        None => text(xml, at, 0, &format!("[{shown}]({target})")),
    }
}

fn text(xml: &mut dyn Write, at: &str, style: u8, text: &str) -> io::Result<()> {
    if text.chars().count() > MAX_CELL_CHARS {
        return Err(io::Error::other(format!("cell {at} is too long for an XLSX file")));
    }
    // What XML cannot hold is written as `_x001B_`, so text of that form needs a guard itself.
    let is_code = |after: &str| after.starts_with("_x") && after.get(6..7) == Some("_");
    let mut coded = String::new();
    for (index, c) in text.char_indices() {
        if is_code(&text[index..]) || is_unwritable(c) && !matches!(c, '\t' | '\n') {
            coded.extend(format!("_x{:04X}_", u32::from(c)).chars());
        } else {
            coded.push(c);
        }
    }
    let coded = escape(coded);
    write!(
        xml,
        r#"<c r="{at}" s="{style}" t="inlineStr"><is><t xml:space="preserve">{coded}</t></is></c>"#
    )
}

fn is_unwritable(c: char) -> bool {
    c < ' ' || matches!(c, '\u{FFFE}' | '\u{FFFF}')
}

/// A link that Excel can follow, behind the cell `at`.
struct Link {
    at: String,
    target: String,
}

impl Link {
    fn new(at: &str, target: &str) -> Option<Self> {
        let is_known = has_scheme(target)
            || ["mailto:", "ftp://", "ftps://"].iter().any(|scheme| target.starts_with(scheme));
        let target = target.replace(' ', "%20");
        let is_fit = target.len() <= MAX_LINK_BYTES && !target.contains(is_unwritable);
        (is_known && is_fit).then(|| Self { at: at.to_owned(), target })
    }

    /// Its attributes in the sheet, which has the fragment.
    fn anchor(&self) -> String {
        let Self { at, target } = self;
        let fragment =
            target.split_once('#').map(|(_, it)| format!(r#" location="{}""#, escape(it)));
        format!(r#"ref="{at}" r:id="{at}"{}"#, fragment.unwrap_or_default())
    }

    /// Its attributes among the sheet's relations, which have the rest of the address.
    fn relation(&self) -> String {
        let Self { at, target } = self;
        let address = escape(target.split('#').next().unwrap_or_default());
        format!(r#"Id="{at}" Type="{RELATION}/hyperlink" Target="{address}" TargetMode="External""#)
    }
}
