//! Counts lines and columns in a stream of text.

/// A line and a column, both from 1. Lines end at LF, CRLF or a lone CR. A leading BOM takes no column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Position {
    pub line: u64,
    /// The column, in code points.
    pub column: u64,
    previous: Previous,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Previous {
    Nothing,
    /// A CR, with the column after it. An LF that follows is in that column.
    CarriageReturn(u64),
    Other,
}

impl Default for Position {
    fn default() -> Self {
        Self { line: 1, column: 1, previous: Previous::Nothing }
    }
}

impl Position {
    /// Moves past `text`, which may be cut anywhere.
    pub(crate) fn advance(&mut self, text: &str) {
        if text.is_empty() {
            return;
        }
        let text = match std::mem::replace(&mut self.previous, Previous::Other) {
            Previous::Nothing => text.strip_prefix('\u{FEFF}'),
            Previous::CarriageReturn(_) => text.strip_prefix('\n'),
            Previous::Other => None,
        }
        .unwrap_or(text);
        let bytes = text.as_bytes();
        let column_after = |text: &str| match memchr::memrchr2(b'\n', b'\r', text.as_bytes()) {
            Some(end) => 1 + text[end + 1..].chars().count() as u64,
            None => self.column + text.chars().count() as u64,
        };
        if let Some(before) = text.strip_suffix('\r') {
            self.previous = Previous::CarriageReturn(column_after(before) + 1);
        }
        self.column = column_after(text);
        self.line += (memchr::memchr_iter(b'\n', bytes).count() + lone_returns(bytes)) as u64;
    }

    /// Moves past whole lines, in an encoding that keeps ASCII, without decoding them.
    #[cfg(feature = "program")]
    pub(crate) fn pass_lines(&mut self, bytes: &[u8]) {
        let ends_crlf = matches!(self.previous, Previous::CarriageReturn(_)) && bytes.starts_with(b"\n");
        let count = memchr::memchr_iter(b'\n', bytes).count() + lone_returns(bytes) - usize::from(ends_crlf);
        *self = Self { line: self.line + count as u64, column: 1, previous: Previous::Other };
    }

    /// Returns the line and column of `next`, the character that follows. The LF of a CRLF is on the line that it ends.
    pub(crate) fn of(self, next: Option<char>) -> (u64, u64) {
        match (self.previous, next) {
            (Previous::CarriageReturn(column), Some('\n')) => (self.line - 1, column),
            _ => (self.line, self.column),
        }
    }
}

/// Returns how many CRs have no LF after them. Counted in bytes and without a branch, so that the compiler makes vector
/// code.
fn lone_returns(bytes: &[u8]) -> usize {
    let Some(first) = memchr::memchr(b'\r', bytes) else { return 0 };
    let blocks = bytes[first..].chunks(128).zip(bytes[first + 1..].chunks(128));
    let in_block = |(these, nexts): (&[u8], &[u8])| {
        let lone = these.iter().zip(nexts).map(|(this, next)| u8::from((*this == b'\r') & (*next != b'\n')));
        usize::from(lone.fold(0, u8::wrapping_add))
    };
    blocks.map(in_block).sum::<usize>() + usize::from(bytes.ends_with(b"\r"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_the_same_wherever_the_text_is_cut() {
        let text = "\u{FEFF}ab\r\nc\rd\n\nżó";
        for cut in (0..text.len()).filter(|cut| text.is_char_boundary(*cut)) {
            let mut position = Position::default();
            position.advance(&text[..cut]);
            position.advance(&text[cut..]);
            assert_eq!((position.line, position.column), (5, 3), "cut at {cut}");
        }
    }

    #[test]
    fn the_lf_of_a_crlf_stays_on_its_line() {
        let mut position = Position::default();
        position.advance("\u{FEFF}ab\r");
        assert_eq!([position.of(Some('\n')), position.of(Some('c'))], [(1, 4), (2, 1)]);
    }
}
