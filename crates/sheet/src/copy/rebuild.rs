//! Writes rows as a new workbook: their values and links, and nothing else.

use rust_xlsxwriter::{Workbook, XlsxError};

use crate::Row;

pub(super) fn workbook(name: &str, rows: &[Row]) -> Result<Vec<u8>, XlsxError> {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    if rust_xlsxwriter::utility::check_sheet_name(name).is_ok() {
        sheet.set_name(name)?;
    }
    for row in rows {
        let down = u32::try_from(row.number - 1).or(Err(XlsxError::RowColumnLimitError))?;
        for (across, cell) in (0..).zip(&row.cells) {
            let number = cell.text.parse::<f64>().ok();
            // `007` is text, though it would parse.
            let number = number.filter(|n| n.is_finite() && n.to_string() == cell.text);
            if let Some(link) = &cell.hidden {
                let (target, text) = (link.target.as_str(), cell.shown());
                if sheet.write_url_with_text(down, across, target, text).is_err() {
                    // Excel cannot link to everything, but the address need not be lost.
                    sheet.write_string(down, across, format!("[{text}]({target})"))?;
                }
            } else if let Some(number) = number {
                sheet.write_number(down, across, number)?;
            } else {
                sheet.write_string(down, across, &cell.text)?;
            }
        }
    }
    sheet.autofit();
    book.save_to_buffer()
}
