//! Decides what an approved edit does to a file. Nothing here touches a forge.

mod json;
mod order;
mod pointer;
mod toml;
mod whole;

pub(crate) use order::{Order, Place};
use pointer::Pointer;

/// Why an edit is left to a person. Each reads as the end of "It was not applied, because".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Unsafe {
    #[error("this forge cannot read files")]
    Unreadable,
    #[error("the file does not exist")]
    NoFile,
    #[error("the file is not UTF-8 text of a size that can be edited")]
    NotText,
    #[error("the file tells the forge what to run")]
    Protected,
    #[error("the format of the file is not one that can be checked")]
    UnknownFormat,
    #[error("a pointer works only in a JSON or TOML file")]
    PointerNotSupported,
    #[error("the file does not parse as it stands")]
    Broken,
    #[error("the pointer names nothing in the file")]
    NoValue,
    #[error("the pointer names a null or a table, which has no value to replace")]
    NoType,
    #[error("the value is {0}, and the proposed text is not")]
    WrongType(&'static str),
    #[error("the proposed text would replace the whole file, and is not {0}")]
    NotADocument(&'static str),
}

/// A file's format, by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Format {
    Json,
    Toml,
    Yaml,
    Csv,
    Prose,
}

impl Format {
    fn of(file: &str) -> Result<Self, Unsafe> {
        let (_, extension) = file.rsplit_once('.').ok_or(Unsafe::UnknownFormat)?;
        match extension.to_ascii_lowercase().as_str() {
            "json" => Ok(Self::Json),
            "toml" => Ok(Self::Toml),
            "yaml" | "yml" => Ok(Self::Yaml),
            "csv" => Ok(Self::Csv),
            "md" | "markdown" | "txt" | "rst" | "adoc" => Ok(Self::Prose),
            _ => Err(Unsafe::UnknownFormat),
        }
    }
}

impl Place {
    /// The file's new contents, given its `old` ones if it exists.
    pub fn apply(&self, old: Option<&str>, change: &str) -> Result<String, Unsafe> {
        if self.is_protected() {
            return Err(Unsafe::Protected);
        }
        let (mark, old) = old.map(split_mark).unzip();
        let new = match (&self.pointer, Format::of(&self.file)) {
            (None, format) => whole::replace(format?, old, change),
            (Some(pointer), Ok(Format::Json)) => {
                json::set(old.ok_or(Unsafe::NoFile)?, pointer, change)
            }
            (Some(pointer), Ok(Format::Toml)) => {
                toml::set(old.ok_or(Unsafe::NoFile)?, pointer, change)
            }
            (Some(_), _) => Err(Unsafe::PointerNotSupported),
        }?;
        Ok([mark.unwrap_or_default(), &new].concat())
    }

    /// What an edit would replace, as a visitor would type it.
    pub fn text(&self, contents: &str) -> Option<String> {
        let (_, contents) = split_mark(contents);
        match (&self.pointer, Format::of(&self.file)) {
            (None, _) => Some(contents.to_owned()),
            (Some(pointer), Ok(Format::Json)) => json::get(contents, pointer).ok(),
            (Some(pointer), Ok(Format::Toml)) => toml::get(contents, pointer).ok(),
            (Some(_), _) => None,
        }
    }
}

/// Parts a byte-order mark, which parsers refuse and an edit keeps, from the text after it.
fn split_mark(text: &str) -> (&str, &str) {
    text.split_at(text.len() - text.trim_start_matches('\u{feff}').len())
}

#[cfg(test)]
mod tests {
    use super::*;

    const JSON: &str = "\u{feff}{\r\n\t\"tools\" : [ {\"name\":\"Rates\", \"price\": 1.50, \"free\":true} ],\r\n\t\"a/b~\": \"\\u00e9\", \"tags\": [1], \"none\": null\r\n}";
    const TOML: &str = "# Site\r\n[site]\r\ntitle   = 'Tools' # shown\r\nsize = 1_000\r\nrate = 0.5\r\n[[tool]]\r\nmeta = { on = true }\r\n";

    fn apply(file: &str, pointer: &str, old: &str, change: &str) -> Result<String, Unsafe> {
        Place::new(file, Some(pointer)).unwrap().apply(Some(old), change)
    }

    #[test]
    fn a_pointer_changes_its_value_and_no_other_byte() {
        for (file, old, pointer, change, from, to) in [
            ("a.json", JSON, "/tools/0/name", "A \"b\"\n", "\"Rates\"", r#""A \"b\"\n""#),
            ("a.json", JSON, "/tools/0/name", "42", "\"Rates\"", "\"42\""),
            ("a.json", JSON, "/tools/0/price", " 2.10 ", "1.50", "2.10"),
            ("a.json", JSON, "/tools/0/free", "false", "true", "false"),
            ("a.json", JSON, "/a~1b~0", "x", "\"\\u00e9\"", "\"x\""),
            ("a.json", JSON, "/a~1b~0", "é", "\"\\u00e9\"", "\"\\u00e9\""),
            ("a.json", JSON, "/tags", "[2,\n3]", "[1]", "[2, 3]"),
            ("a.toml", TOML, "/site/title", "x\"\nadmin = 1", "'Tools'", r#""x\"\nadmin = 1""#),
            ("a.toml", TOML, "/site/size", "25", "1_000", "25"),
            ("a.toml", TOML, "/site/rate", "2", "0.5", "2.0"),
            ("a.toml", TOML, "/tool/0/meta/on", "false", "true", "false"),
        ] {
            assert_eq!(apply(file, pointer, old, change), Ok(old.replace(from, to)), "{pointer}");
        }
    }

    #[test]
    fn a_value_keeps_its_type_and_must_exist() {
        for (file, old, pointer, change, why) in [
            ("a.json", JSON, "/tools/0/price", "cheap", Unsafe::WrongType("a number")),
            ("a.json", JSON, "/tools/0/price", "1, \"x\": 2", Unsafe::WrongType("a number")),
            ("a.json", JSON, "/tools/0/free", "1", Unsafe::WrongType("true or false")),
            ("a.json", JSON, "/tools/1/name", "x", Unsafe::NoValue),
            ("a.json", JSON, "/tools/00/name", "x", Unsafe::NoValue),
            ("a.json", JSON, "/none", "x", Unsafe::NoType),
            ("a.json", "{", "/a", "x", Unsafe::Broken),
            ("a.toml", TOML, "/site/size", "2.5", Unsafe::WrongType("a whole number")),
            ("a.toml", TOML, "/site/size", "2\nadmin = 1", Unsafe::WrongType("a whole number")),
            (
                "a.toml",
                TOML,
                "/site/size",
                "99999999999999999999",
                Unsafe::WrongType("a whole number"),
            ),
            ("a.toml", TOML, "/site", "x", Unsafe::NoType),
            ("a.toml", TOML, "/tool", "[]", Unsafe::NoType),
            ("a.yaml", "a: 1", "/a", "2", Unsafe::PointerNotSupported),
            (".GitHub/workflows/a.json", JSON, "/tags", "[]", Unsafe::Protected),
        ] {
            assert_eq!(apply(file, pointer, old, change), Err(why), "{pointer} = {change}");
        }
    }

    #[test]
    fn a_whole_file_is_replaced_only_by_a_document_of_its_kind() {
        for (file, old, good, bad) in [
            (
                "a.json",
                "{\"a\": 1}",
                "{\"b\": 2}",
                &["Fix it.", "42", "\"Fix it\"", "[1]", "null"][..],
            ),
            ("a.toml", "a = 1", "a = 2", &["Fix it.", "# Fix it"]),
            ("a.yml", "a: 1", "a: 2", &["Fix it.", "Note: fix it", "- fix it"]),
            ("a.csv", "a,b\n1,2", "a,b\n3,4", &["Fix it, please", "a,b\n1"]),
            ("a.md", "Old.", "New.", &[]),
        ] {
            assert_eq!(apply(file, "", old, good), Ok(format!("{good}\n")));
            for change in bad {
                let refused = matches!(apply(file, "", old, change), Err(Unsafe::NotADocument(_)));
                assert!(refused, "{file}: {change}");
            }
        }
        assert_eq!(apply("main.rs", "", "fn main() {}", "Fix it."), Err(Unsafe::UnknownFormat));
    }

    #[test]
    fn an_elements_text_is_what_a_visitor_would_type() {
        let text = |file, pointer, old| Place::new(file, Some(pointer)).unwrap().text(old);
        assert_eq!(text("a.json", "/a~1b~0", JSON).unwrap(), "é");
        assert_eq!(text("a.json", "/tools/0/price", JSON).unwrap(), "1.50");
        assert_eq!(text("a.toml", "/site/title", TOML).unwrap(), "Tools");
    }
}
