//! Starts a scan at some offset of a [`Text`], for callers that need only a part of the input, such as the inspector.

use super::Scan;
use crate::analysis::findings::bytes::ByteFeed;
use crate::analysis::findings::rules::byte_order;
use crate::analysis::findings::{Kind, Scope};
use crate::codec::text::{Boundary, Text};
use crate::format::syntax::Syntax;

impl Scan {
    /// Starts a scan of `text` from its origin. `is_named` says that the user chose the encoding, which is then not
    /// doubted.
    pub(crate) fn of_text(text: &Text, is_named: bool, scope: Scope) -> Self {
        Self::of_text_from(text, Boundary::initial(text.origin()), is_named, scope)
    }

    /// Starts a scan of `text` from `start`. Lines and columns count from 1 there, and the text is treated as plain
    /// text.
    pub(crate) fn of_text_from(text: &Text, start: Boundary, is_named: bool, scope: Scope) -> Self {
        let syntax = if start.offset <= text.origin() { scope.syntax } else { Some(Syntax::Text) };
        Self::of_part(text, start, is_named, Scope { syntax, ..scope })
    }

    /// Starts a scan of `text` from the `start` of this `line`. Only JSON Lines keeps its syntax, since its lines stand
    /// alone.
    pub(crate) fn of_lines_from(text: &Text, start: Boundary, line: u64, is_named: bool, scope: Scope) -> Self {
        let keeps_syntax = start.offset <= text.origin() || scope.syntax == Some(Syntax::Json);
        let syntax = if keeps_syntax { scope.syntax } else { Some(Syntax::Text) };
        let mut scan = Self::of_part(text, start, is_named, Scope { syntax, ..scope });
        scan.lines.position.line = line;
        scan
    }

    /// Starts a scan of `text` from `start`, with the syntax that `scope` gives.
    fn of_part(text: &Text, start: Boundary, is_named: bool, scope: Scope) -> Self {
        let source = text.source();
        let origin = text.origin();
        let named = text.encoding();
        let may_swap = is_named && named.byte_order().is_some() && scope.kinds.has(Kind::ByteOrder);
        // What cannot be read is reported by the first batch.
        let head = may_swap.then(|| source.read(origin..origin + byte_order::SAMPLE_LEN as u64).unwrap_or_default());
        let swapped = head.and_then(|head| byte_order::other_order(named, &head));
        let feed = ByteFeed::File(Box::new(source.reader(start.offset..text.len())));
        let mut scan = Self::new(feed, Some(source.clone()), start, swapped.unwrap_or(named), is_named, scope);
        scan.reader.is_at_start = start.offset <= origin;
        scan.checker.has_swapped_byte_order = swapped.is_some();
        scan.checker.has_reported_encoding |= !scan.reader.is_at_start;
        scan
    }
}
