//! Reduces what a visitor typed to plain text.

use lol_html::{RewriteStrSettings, doc_text, element, errors::RewritingError, rewrite_str};

use crate::plain::without_controls;

/// Removing a tag can join its neighbours into another, as in `<<b>i>`. Only text built for the
/// purpose nests deeper than this, and it loses every `<`.
const MAX_PASSES: usize = 8;

/// Hides a literal `<` from the parser. As a control character, it is never in the text itself.
const LITERAL_ANGLE: &str = "\u{1}";

/// Removes comments, `script` and `style` elements, tags and control characters, then trims.
///
/// Stripping the result changes nothing. Entities are left as written, so the result is text to
/// be escaped like any other, not safe HTML.
pub fn strip_markup(text: &str) -> String {
    let mut text = without_controls(text);
    for _ in 0..MAX_PASSES {
        if !text.contains('<') {
            break;
        }
        match strip_once(&text) {
            Ok(stripped) if stripped == text => return text.trim().to_owned(),
            Ok(stripped) => text = stripped,
            Err(_) => break,
        }
    }
    text.replace('<', "").trim().to_owned()
}

fn strip_once(html: &str) -> Result<String, RewritingError> {
    let settings = || RewriteStrSettings::new().with_strict(false);
    let remove_code = element!("script, style", |element| {
        element.remove();
        Ok(())
    });
    let html = protect_unclosed_angles(html);
    let html = rewrite_str(&html, settings().append_element_content_handler(remove_code))?;

    // Collecting the text, unlike removing each element, also drops end tags that close nothing.
    let mut text = String::with_capacity(html.len());
    let collect = doc_text!(|chunk| {
        text.push_str(chunk.as_str());
        Ok(())
    });
    rewrite_str(&html, settings().append_document_content_handler(collect))?;
    Ok(text.replace(LITERAL_ANGLE, "<"))
}

/// HTML reads `if x<y, stop` as an unfinished tag and drops it. With no `>` to follow, it is text.
fn protect_unclosed_angles(html: &str) -> String {
    let (closed, open) = html.split_at(html.rfind('>').unwrap_or(0));
    let (open, comment) = open.split_at(open.find("<!--").unwrap_or(open.len()));
    [closed, &open.replace('<', LITERAL_ANGLE), comment].concat()
}
