//! Keeps a stranger's text from taking effect in a forge.

/// Invisible, and ends every kind of mention and reference.
const BREAK: char = '\u{200b}';

/// One line that reads like `text`, and is safe in a title, a body and a commit message.
///
/// It mentions nobody, and opens no fence, link, image or HTML. It refers to nothing, which also
/// disarms a closing keyword, since that needs a reference after it.
pub(crate) fn inert(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        let next = chars.peek().copied().unwrap_or(' ');
        line.push(match c {
            '`' => '\'',
            c if breaks_lines(c) => ' ',
            c => c,
        });
        let acts = match c {
            '@' | '#' | '<' | '&' | '[' | ']' | '~' => true,
            // `!1`, `GH-1` and `…/issues/1`
            '!' | '-' | '/' if next.is_ascii_digit() => {
                c != '-'
                    || line.as_bytes().iter().rev().take(3).map(u8::to_ascii_lowercase).eq(*b"-hg")
            }
            ':' => next == '/',
            _ => false,
        };
        if acts && next != BREAK {
            line.push(BREAK);
        }
    }
    line
}

/// `text` as an indented code block, for a body. No text can close one, so it is kept fit to copy.
///
/// Put a blank line before it, and not straight after a list, which would claim the indent.
pub(crate) fn quote(text: &str) -> String {
    let indent =
        |line: &str| format!("    {}", line.replace(|c| c != '\t' && breaks_lines(c), " "));
    text.lines().map(indent).collect::<Vec<_>>().join("\n")
}

fn breaks_lines(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whatever_a_forge_acts_on_is_broken_once() {
        for (text, expected) in [
            ("cc @owner", "cc @|owner"),
            ("fixes #1, closes a/b#2 and !3", "fixes #|1, closes a/b#|2 and !|3"),
            ("resolves gh-26 of EP-0001", "resolves gh-|26 of EP-0001"),
            ("https://x.example/a/b/issues/4", "https:|//x.example/a/b/issues/|4"),
            ("&#64;owner <img> ![a](b)", "&|#|64;owner <|img> ![|a]|(b)"),
            ("a\r\n```\nCo-authored-by: b", "a  ''' Co-authored-by: b"),
        ] {
            assert_eq!(inert(text).replace(BREAK, "|"), expected);
            assert_eq!(inert(&inert(text)), inert(text));
        }
    }

    #[test]
    fn no_line_escapes_a_quotation() {
        assert_eq!(quote("a\r@b\r\n```\n\n#1"), "    a @b\n    ```\n    \n    #1");
    }
}
