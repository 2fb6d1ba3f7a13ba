//! Tells text from binary by the bytes and the name. Attributes have no say: a change could set them.

use super::names;
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    Text,
    Binary,
    /// Probably text, in an encoding that nothing announces.
    Garbled,
}

/// A file's form, and its text. Of a file that isn't text, only what is printable stays, for the secret scan.
pub fn read(path: &str, bytes: &[u8]) -> (Form, String) {
    let form = form(path, bytes);
    let printable = |byte: &u8| if byte.is_ascii_graphic() || *byte == b'\n' { *byte as char } else { ' ' };
    let text = match form {
        Form::Text if bytes.contains(&0) => text::decode(bytes).replace('\0', "␀"),
        Form::Text => text::decode(bytes),
        Form::Binary => bytes.iter().map(printable).collect(),
        Form::Garbled => bytes.iter().filter(|byte| **byte != 0).map(printable).collect(),
    };
    (form, text)
}

fn form(path: &str, bytes: &[u8]) -> Form {
    let start = text::decode(&bytes[..bytes.len().min(8000)]);
    let share = |is: fn(&char) -> bool| 100 * start.chars().filter(is).count() / start.chars().count().max(1);
    let has_nul = start.contains('\0');
    if !has_nul && !start.contains('\u{fffd}') {
        return Form::Text;
    }
    let noise = share(|c| *c == '\u{fffd}' || (c.is_control() && !c.is_whitespace() && *c != '\0'));
    let nuls = share(|c| *c == '\0');
    let source = names::is_source(path) || start.starts_with("#!");
    if !source && (names::is_binary(path) || nuls > 80 || (has_nul && noise >= 5)) {
        Form::Binary
    } else if nuls > 20 {
        Form::Garbled
    } else {
        Form::Text
    }
}
