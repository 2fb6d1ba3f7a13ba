//! Takes the one JSON object out of a model's reply. It removes wrapping, and never repairs.

use serde::de::{DeserializeOwned, IgnoredAny};
use std::collections::HashMap;

/// `keys` are the top-level keys that mark an object as an attempt at the reply.
/// `material` is what the model was shown, and may have echoed.
pub fn unwrap<R: DeserializeOwned + PartialEq>(reply: &str, keys: &[&str], material: &str) -> Result<R, String> {
    let answer = after_thinking(reply.trim_start_matches('\u{feff}').trim())?;
    let mut found: Option<(R, &str)> = None;
    let mut rest = answer;
    while let Some(start) = rest.find('{') {
        rest = &rest[start..];
        let (object, complete) = leading_object(rest)?;
        rest = &rest[object.len()..];
        if !complete {
            // Braces in prose are harmless. Half an object may be a finding that was lost.
            if object[1..].trim_start().starts_with('"') {
                return Err("it holds a JSON object that is broken or cut off".into());
            }
            continue;
        }
        let fields: HashMap<String, IgnoredAny> = serde_json::from_str(object).unwrap_or_default();
        if !keys.iter().any(|key| fields.contains_key(*key)) {
            if keys.iter().any(|key| object.contains(&format!("\"{key}\""))) || fields.contains_key("severity") {
                return Err("it holds an object of another shape than the schema's".into());
            }
            continue;
        }
        let value = serde_json::from_str(object).map_err(|cause| format!("it doesn't fit the schema: {cause}"))?;
        if found.as_ref().is_some_and(|(first, _)| *first != value) {
            return Err("it holds two objects that disagree".into());
        }
        found = Some((value, object));
    }
    let nothing = || if answer.is_empty() { "it is empty" } else { "it holds no JSON object that fits the schema" };
    let (value, object) = found.ok_or_else(nothing)?;
    let bare = answer.trim_matches('`').trim_start_matches("json").trim() == object;
    if !bare && skeleton(material).contains(&skeleton(object)) {
        return Err("its only object is a copy of one in the material".into());
    }
    Ok(value)
}

/// What follows a leading think block. The block's end is the first one outside any JSON object.
fn after_thinking(reply: &str) -> Result<&str, String> {
    let Some(tag) = ["think", "thinking"].into_iter().find(|tag| reply.starts_with(&format!("<{tag}>"))) else {
        return Ok(reply);
    };
    let close = format!("</{tag}>");
    let mut rest = reply;
    while let Some(start) = rest.find(['{', '<']) {
        rest = &rest[start..];
        if let Some(answer) = rest.strip_prefix(&close) {
            return Ok(answer.trim());
        }
        let (object, complete) = if rest.starts_with('{') { leading_object(rest)? } else { (&rest[..1], true) };
        let end = object.find(&close).filter(|_| !complete);
        rest = &rest[end.unwrap_or(object.len())..];
    }
    Err("it ends inside its think block".into())
}

/// The object that `text` starts with and true, or as much as was read before it broke and false.
fn leading_object(text: &str) -> Result<(&str, bool), String> {
    // The parser skips unknown values at any depth, so find the end here, where the depth can be limited.
    const NESTING_LIMIT: usize = 32;
    if !text[1..].trim_start().starts_with(['"', '}']) {
        return Ok((&text[..1], false));
    }
    let (mut depth, mut quoted, mut escaped) = (0, false, false);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' if quoted => escaped = true,
            b'"' => quoted = !quoted,
            b'\n' if quoted => return Ok((&text[..at], false)),
            _ if quoted => {}
            b'<' => return Ok((&text[..at], false)),
            b'{' | b'[' if depth == NESTING_LIMIT => {
                return Err(format!("it nests deeper than {NESTING_LIMIT} levels"));
            }
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => {
                return Ok((&text[..=at], serde_json::from_str::<IgnoredAny>(&text[..=at]).is_ok()));
            }
            b'}' | b']' => depth -= 1,
            _ => {}
        }
    }
    Ok((text, false))
}

/// What is left of JSON however it is laid out, escaped, or numbered in a listing.
fn skeleton(text: &str) -> String {
    text.chars().filter(|c| c.is_alphabetic() || "{}[]:,".contains(*c)).collect()
}
