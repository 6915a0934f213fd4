//! An address, taken apart into the texts that say what it leads to.

use address::Address;
use percent_encoding::percent_decode_str;

use super::words::path;

/// Extensions of what people fill in or read apart from the site.
const DOCUMENT_TYPES: &[&str] = &[
    "csv", "doc", "docm", "docx", "dotx", "ods", "odt", "pdf", "ppt", "pptx", "rtf", "xls", "xlsb",
    "xlsm", "xlsx", "xltx", "zip",
];

/// Extensions of pages.
const PAGE_TYPES: &[&str] =
    &["asp", "aspx", "cfm", "do", "htm", "html", "jsp", "page", "php", "shtml", "xhtml"];

/// Names of a folder's front page, which say less than the folder's own.
const FRONT_PAGES: &[&str] = &["default", "home", "index", "main", "overview", "pages", "welcome"];

#[derive(Debug, Default)]
pub(super) struct Location {
    /// Whether it is on another site than the page that links to it.
    pub is_elsewhere: bool,
    pub folders: Vec<String>,
    /// The last part of the path that says something, without its extension.
    pub name: String,
    pub query: String,
    pub is_document: bool,
}

impl Location {
    /// `host` is that of the page on which the link stands.
    pub fn new(address: &Address, host: &str) -> Self {
        let decoded = |part| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let parts = path(address).split('/').filter(|part| !part.is_empty());
        let mut folders: Vec<_> = parts.map(decoded).collect();
        let mut name = folders.pop().unwrap_or_default();
        let extension = name.rsplit_once('.').map(|(_, it)| it.to_ascii_lowercase());
        let is_among = |types: &[&str]| extension.as_deref().is_some_and(|it| types.contains(&it));
        let is_document = is_among(DOCUMENT_TYPES);
        if is_document || is_among(PAGE_TYPES) {
            name.truncate(name.rfind('.').unwrap_or(name.len()));
        }
        while FRONT_PAGES.iter().any(|front| front.eq_ignore_ascii_case(&name)) {
            name = folders.pop().unwrap_or_default();
        }
        let query =
            address.canonical().split_once('?').map_or_else(String::new, |it| decoded(it.1));
        let bare = |host: &'_ str| host.trim_start_matches("www.").to_owned();
        Self { is_elsewhere: bare(address.host()) != bare(host), folders, name, query, is_document }
    }
}
