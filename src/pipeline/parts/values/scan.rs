//! Finds the damage in many values at once, by scanning them as one text.
//!
//! The values are written as JSON Lines, with their fields as keys. So the scan keeps them apart, and takes the values of one
//! field as evidence for each other, exactly as it does for a JSON file.

use std::collections::HashMap;
use std::fmt::Write;
use std::io;

use super::{JudgedValue, ValueFinding};
use crate::analysis::findings::{Kind, Kinds, Scan, Scope};
use crate::codec::encoding::Encoding;
use crate::codec::source::{Input, Source};
use crate::format::syntax::{Quoting, Syntax};

/// The kinds that mean the same in a value as in a file.
const KINDS: Kinds = {
    use Kind::*;
    Kinds::of(&[Mojibake, StrayBom, Lost, Unencodable, Invisible, Bidi, OddSpace, Confusable, NotNfc])
};

/// Returns how a byte of a value is written in JSON, if not as itself. Each segment of a path becomes a string of its own,
/// so that a folder's name is judged alike wherever it stands.
fn json_escape(byte: u8, is_path: bool) -> Option<&'static str> {
    match byte {
        b'"' => Some("\\\""),
        b'\\' => Some("\\\\"),
        b'\n' => Some("\\n"),
        b'\r' => Some("\\r"),
        b'/' if is_path => Some("\",\""),
        _ => None,
    }
}

/// Walks through a value and its JSON in step.
#[derive(Default)]
struct OffsetMap {
    in_value: usize,
    in_json: usize,
}

impl OffsetMap {
    /// Returns the offset in the value that is written at `in_json`, if one is.
    fn offset(&mut self, value: &JudgedValue, in_json: usize) -> Option<usize> {
        let len_of = |at: usize| json_escape(value.text.as_bytes()[at], value.is_name()).map_or(1, str::len);
        while self.in_json > in_json {
            self.in_value -= 1;
            self.in_json -= len_of(self.in_value);
        }
        while self.in_json < in_json && self.in_value < value.text.len() {
            self.in_json += len_of(self.in_value);
            self.in_value += 1;
        }
        (self.in_json == in_json && value.text.is_char_boundary(self.in_value)).then_some(self.in_value)
    }
}

/// Adds the findings of the text of each value.
pub(super) fn add_findings(values: &mut [JudgedValue], scope: &Scope) -> io::Result<()> {
    let mut json = String::new();
    // Where each value that is scanned starts in `json`, and its index.
    let mut starts = Vec::new();
    let mut field_numbers = HashMap::new();
    for (index, value) in values.iter().enumerate().filter(|(_, value)| !value.is_malformed && !value.text.is_ascii()) {
        let next_number = field_numbers.len();
        let _ = write!(json, "{{\"f{}\":[\"", field_numbers.entry(value.field.as_str()).or_insert(next_number));
        starts.push((json.len(), index));
        let mut done = 0;
        for (at, byte) in value.text.bytes().enumerate() {
            if let Some(escape) = json_escape(byte, value.is_name()) {
                json.extend([&value.text[done..at], escape]);
                done = at + 1;
            }
        }
        json.extend([&value.text[done..], "\"]}\n"]);
    }
    let kinds = scope.kinds.within(KINDS);
    if json.is_empty() || kinds.is_empty() {
        return Ok(());
    }

    let scope = Scope { kinds, syntax: Some(Syntax::Json), fields: [].into(), ..scope.clone() };
    let input = Input::Seekable(Source::from_bytes(json.into_bytes()));
    let mut scan = Scan::of_input(input, Encoding::UTF_8, None, scope)?;
    let mut current = (0, OffsetMap::default());
    while let Some(batch) = scan.next_batch()? {
        for finding in &batch.findings {
            let span = finding.span().start as usize..finding.span().end as usize;
            let Some(&(start, index)) = starts[..starts.partition_point(|(start, _)| *start <= span.start)].last()
            else {
                continue;
            };
            if current.0 != index {
                current = (index, OffsetMap::default());
            }
            let value = &mut values[index];
            let ends = [span.start, span.end].map(|offset| current.1.offset(value, offset - start));
            let [Some(from), Some(to)] = ends else { continue };
            // An XMP packet must have this BOM, which shows its byte order.
            if finding.kind() == Kind::StrayBom
                && value.text[..from].trim_end_matches(['"', '\'']).ends_with("<?xpacket begin=")
            {
                continue;
            }
            // Lossy repairs are skipped: they would leave U+FFFD in the value, and prevent a later repair.
            let offer = finding.offer().filter(|_| !finding.is_lossy());
            let remedy =
                offer.map(|offer| Quoting::Json.unescaped(offer).map_or_else(|| offer.into(), |plain| plain.text));
            value.findings.push(ValueFinding::of(finding, &value.text, from..to, remedy));
        }
    }
    Ok(())
}
