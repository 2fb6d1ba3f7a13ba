//! Finds a reviewer's quote in a file. Whitespace, line ends and a prompt's line markers don't count.

use std::ops::Range;

/// A file without its whitespace, ready to be searched for many quotes.
pub struct Haystack {
    squeezed: String,
    /// Where each line ends in `squeezed`.
    ends: Vec<usize>,
}

impl Haystack {
    pub fn new(text: &str) -> Self {
        let mut squeezed = String::with_capacity(text.len());
        let mut ends = Vec::new();
        for line in text.lines() {
            squeezed.extend(line.split_whitespace());
            ends.push(squeezed.len());
        }
        Self { squeezed, ends }
    }

    /// The lines, counted from zero, of the occurrence that is closest to line `near`.
    /// `other_side` is the marker of the lines that this side of a diff doesn't have.
    pub fn locate(&self, quote: &str, near: usize, other_side: char) -> Option<Range<usize>> {
        let lines = || quote.lines().map(without_marker);
        let readings: [String; 3] = [
            quote.into(),
            lines().map(|(_, code)| code).collect(),
            lines().filter(|(marker, _)| *marker != Some(other_side)).map(|(_, code)| code).collect(),
        ];
        readings.iter().find_map(|reading| self.closest(&reading.split_whitespace().collect::<String>(), near))
    }

    fn closest(&self, needle: &str, near: usize) -> Option<Range<usize>> {
        if needle.is_empty() {
            return None;
        }
        let line_of = |byte| self.ends.partition_point(|end| *end <= byte);
        let from = near.min(self.ends.len()).checked_sub(1).map_or(0, |before| self.ends[before]);
        let after = self.squeezed[from..].find(needle).map(|at| from + at);
        let before = self.squeezed[..self.squeezed.floor_char_boundary(from + needle.len() - 1)].rfind(needle);
        let start = after.into_iter().chain(before).min_by_key(|start| line_of(*start).abs_diff(near))?;
        Some(line_of(start)..line_of(start + needle.len() - 1) + 1)
    }
}

/// Splits `12 +|code`, `12 |code`, `12: code` or `+code` into the diff marker and the code.
fn without_marker(line: &str) -> (Option<char>, &str) {
    let numbered = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
    let has_number = numbered.len() < line.trim_start().len();
    let marker = numbered.trim_start().chars().next().filter(|c| matches!(c, '+' | '-'));
    let rest = &numbered.trim_start()[marker.map_or(0, char::len_utf8)..];
    match rest.trim_start().strip_prefix('|').or_else(|| rest.strip_prefix(':').filter(|_| has_number)) {
        Some(code) => (marker, code),
        None if has_number => (None, line),
        None => (marker, rest),
    }
}
