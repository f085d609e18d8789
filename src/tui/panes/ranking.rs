//! Ranks the encodings by how likely they are, for the panes that list them.

use crate::analysis::detect::{Candidate, rank_source};
use crate::analysis::strings::FoundString;
use crate::codec::encoding::Encoding;
use crate::codec::source::Source;
use crate::tui::inspector::Inspector;
use crate::tui::state::document::Document;

/// At most this many bytes are used to rank the encodings.
const MAX_SELECTION: u64 = 128 << 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct EncodingChoice {
    pub encoding: Encoding,
    /// From 0 to 1.
    pub confidence: f64,
}

impl EncodingChoice {
    /// ` 97%`, or blank for an encoding that detection gives no chance.
    pub(crate) fn chance(self) -> String {
        if self.confidence < 0.005 { "    ".into() } else { format!("{:3.0}%", self.confidence * 100.0) }
    }
}

/// The bytes of the strings outside ASCII that were found in binary data, one a line. `None` if there are none.
fn found_strings(document: &Document) -> Option<Source> {
    let listed = document.strings.listed();
    let is_wide = |string: &&FoundString| string.encoding.code_unit_len() > 1;
    let informative = Vec::from_iter(listed.all.iter().filter(|string| !string.text.is_ascii() || is_wide(string)));
    // Strings in UTF-16 and strings of single bytes cannot be judged as one text, so the larger group is used.
    let takes_wide = informative.iter().filter(|string| is_wide(string)).count() * 2 > informative.len();
    let mut bytes = Vec::new();
    for string in informative.into_iter().filter(|string| is_wide(string) == takes_wide) {
        bytes.extend(document.source().read(string.span.clone()).ok()?);
        bytes.extend(string.encoding.encode("\n").unwrap_or_default());
        if bytes.len() as u64 >= MAX_SELECTION {
            break;
        }
    }
    (!bytes.is_empty()).then(|| Source::from_bytes(bytes))
}

/// Every encoding with its chance for the selection, or else for all the input: likeliest first, after the user's own
/// table. The bytes reading is first or last.
pub(crate) fn ranked_encodings(app: &Inspector) -> Vec<EncodingChoice> {
    let source = app.document.source();
    let selection = app.selection();
    let is_binary = app.document.is_binary() && selection.is_none();
    let selected = |range: std::ops::Range<u64>| source.read(range.start..range.end.min(range.start + MAX_SELECTION));
    let evidence = match selection {
        Some(range) => selected(range).map(Source::from_bytes),
        None if is_binary && let Some(strings) = found_strings(&app.document) => Ok(strings),
        None => Ok(source.clone()),
    };
    let ranked = evidence.and_then(|source| rank_source(&source, app.document.languages));
    let ranked: Vec<Candidate> = ranked.unwrap_or_default();
    let unranked = |encoding| EncodingChoice { encoding, confidence: 0.0 };
    let mut all = Vec::from_iter(is_binary.then_some(Encoding::BYTES).into_iter().chain(app.table).map(unranked));
    let known = ranked.iter().map(|it| EncodingChoice { encoding: it.encoding, confidence: it.confidence });
    for entry in known.chain(Encoding::all().chain([app.document.encoding(), Encoding::BYTES]).map(unranked)) {
        if all.iter().all(|listed| listed.encoding != entry.encoding) {
            all.push(entry);
        }
    }
    all
}
