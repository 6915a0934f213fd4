//! Real XLSX files, read and written back.

use std::io::{self, Cursor, Read};

use calamine::{Reader, Xlsx};
use rust_xlsxwriter::{Workbook, Worksheet, XlsxError};
use sheet::{Choices, Fidelity, MAX_UNZIPPED_BYTES, MAX_WORKBOOK_BYTES, Sheet};

use crate::{annotate, read, read_with, refusal};

type Fill = fn(&mut Worksheet) -> Result<&mut Worksheet, XlsxError>;

fn workbook(sheets: &[(&str, Fill)]) -> Vec<u8> {
    let mut book = Workbook::new();
    for (name, fill) in sheets {
        book.add_worksheet().set_name(*name).and_then(fill).expect(name);
    }
    book.save_to_buffer().expect("a workbook")
}

fn tools(sheet: &mut Worksheet) -> Result<&mut Worksheet, XlsxError> {
    sheet
        .write(0, 1, "Pricing tools")?
        .write_row(2, 1, ["Tool", "Uses"])?
        .write_url_with_text(3, 1, "https://a.gov/x#part", "Rates")?
        .write_formula(3, 2, "=1+2")?
        .write_formula(5, 1, r#"=HYPERLINK("https://b.gov/","Forms")"#)?
        .write_url_with_text(6, 1, "https://stale.gov/", "https://c.gov/")?
        .write(7, 1, "d.gov")
}

fn notes(sheet: &mut Worksheet) -> Result<&mut Worksheet, XlsxError> {
    sheet.write(0, 0, "Send changes through https://z.gov/ please")
}

const TOOLS: [&str; 4] =
    ["4 https://a.gov/x#part [Rates]", "6 https://b.gov/ [Forms]", "7 https://c.gov/", "8 d.gov"];

#[test]
fn links_behind_text_and_in_formulas_are_read_from_the_sheet_that_has_the_list() {
    assert_eq!(read(workbook(&[("Notes", notes), ("Tools", tools)])), TOOLS);
}

#[test]
fn a_formula_may_take_its_address_from_another_cell() {
    let book = workbook(&[("Tools", |sheet| {
        sheet.write_row(0, 0, ["Rates", "https://a.gov/"])?.write_formula(0, 2, "=HYPERLINK(B1,A1)")
    })]);
    assert_eq!(read(book), ["1 https://a.gov/ [Rates]"]);
}

#[test]
fn two_lists_need_a_choice() {
    let book = workbook(&[("Tools", tools), ("More", |sheet| sheet.write(0, 0, "e.gov"))]);
    assert_eq!(refusal(&book), "the list could be on sheet Tools or More");
    let choose =
        |name: &str| read_with(&book, &Choices { sheet: Some(name.into()), ..Choices::default() });
    assert_eq!(choose("more").unwrap(), ["1 e.gov"]);
    assert_eq!(choose("1").unwrap(), TOOLS);
    assert!(choose("Less").unwrap_err().to_string().ends_with("the sheets are Tools, More"));
}

#[test]
fn a_copy_keeps_links_formulas_and_other_sheets_and_a_second_run_updates_its_columns() {
    let (first, _) = annotate(workbook(&[("Notes", notes), ("R&D", tools)]), "new");
    let (second, fidelity) = annotate(first, "known");
    assert_eq!(read(&second), TOOLS);
    assert_eq!(fidelity, Fidelity::Whole);

    let mut book = Xlsx::new(Cursor::new(second)).unwrap();
    assert_eq!(book.sheet_names(), ["Notes", "R&D"]);
    assert_eq!(book.worksheet_formula("R&D").unwrap().get_value((3, 2)).unwrap(), "1+2");
    let values = book.worksheet_range("R&D").unwrap();
    let rows: Vec<_> = values.rows().collect();
    assert_eq!(rows[2], ["Tool", "Uses", "verdict", "id", "reason"]);
    assert_eq!(rows[3][2..4], ["known", "PA-0001"]);
}

#[test]
fn no_part_of_a_copy_holds_a_marked_row() {
    let book =
        workbook(&[("Tools", |sheet| tools(sheet)?.write_row(8, 1, ["e.gov", "(CUI) Bids"]))]);
    let (copy, fidelity) = annotate(book, "new");
    assert_eq!(read(&copy)[..2], TOOLS[..2]);
    assert_eq!(fidelity, Fidelity::ValuesOnly);
    let mut archive = zip::ZipArchive::new(Cursor::new(copy)).unwrap();
    for index in 0..archive.len() {
        let part = io::read_to_string(archive.by_index(index).unwrap()).unwrap();
        assert!(!part.contains("Bids"), "{part}");
    }
}

#[test]
fn a_workbook_past_a_limit_is_refused_by_that_limit() {
    let endless = b"PK\x03\x04".chain(io::repeat(0).take(MAX_WORKBOOK_BYTES));
    let error = Sheet::open(endless, &Choices::default()).err().unwrap();
    assert!(error.to_string().contains("larger than 32 MiB"));

    let sparse = workbook(&[("Tools", |sheet| sheet.write_column(0, 999, [1; 2_001]))]);
    assert!(refusal(sparse).contains("more than 2000000 cells"));

    // One part of a megabyte, compressed once and listed many times.
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("0", zip::write::SimpleFileOptions::default()).unwrap();
    io::copy(&mut io::repeat(b' ').take(1 << 20), &mut zip).unwrap();
    for copy in 1..=MAX_UNZIPPED_BYTES >> 20 {
        zip.deep_copy_file("0", &copy.to_string()).unwrap();
    }
    assert!(refusal(zip.finish().unwrap().into_inner()).contains("unzips to more than 128 MiB"));
}
