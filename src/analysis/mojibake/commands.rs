//! Writes the iconv pipeline or the Python expression that undoes a chain.

use super::{Chain, Layer};
use crate::codec::encoding::{Encoding, Program};

impl Chain {
    /// Returns commands that turn `damaged` into `repaired`, most convenient first: a shell pipeline, and Python
    /// expressions on `text`. There are none if bytes were lost or altered. The commands never contain any of the text.
    pub(crate) fn commands(&self, damaged: &str, repaired: &str) -> Vec<String> {
        let mut text = damaged.to_owned();
        let mut iconv = Some(Vec::new());
        // Two expressions: a plain one, and one that works around the bytes that Python's code pages lack.
        let mut python = [Some("text".to_owned()), Some("text".to_owned())];
        for layer in self.layers().iter().rev() {
            let Some((bytes, undone)) = layer.bytes_read_as(&text).zip(layer.undo_exactly(&text)) else {
                return Vec::new();
            };
            let is_strict = layer.read.decode(&bytes).is_ok_and(|read| read == text);
            iconv = iconv.filter(|_| is_strict).and_then(|calls| layer.after_iconv(calls, &bytes));
            let [plain, lenient] = python;
            python = [(plain.filter(|_| is_strict), true), (lenient, layer.read.code_page().is_none() && is_strict)]
                .map(|(code, strict)| Some(code? + &layer.in_python(strict, &bytes)?));
            text = undone;
        }
        iconv
            .map(|calls| calls.join(" | "))
            .into_iter()
            .chain(python.into_iter().flatten())
            .filter(|_| text == repaired)
            .collect()
    }
}

impl Layer {
    /// Appends the iconv calls that undo this layer to `calls`. Returns `None` if iconv has no name for an encoding.
    fn after_iconv(self, mut calls: Vec<String>, bytes: &[u8]) -> Option<Vec<String>> {
        calls.push(format!("iconv -f UTF-8 -t {}", self.read.name_in(Program::Iconv, bytes)?));
        if self.written != Encoding::UTF_8 {
            calls.push(format!("iconv -f {} -t UTF-8", self.written.name_in(Program::Iconv, bytes)?));
        }
        Some(calls)
    }

    /// Returns the Python method calls that undo this layer. Unless `strict` is set, they also accept C1 controls.
    fn in_python(self, strict: bool, bytes: &[u8]) -> Option<String> {
        let read = self.read.name_in(Program::Python, bytes)?;
        let encode = if strict {
            format!(".encode('{read}')")
        } else {
            // Python's code pages refuse C1 controls; `surrogateescape` turns U+DC80 and up into the bare bytes.
            self.read.code_page()?;
            format!(".translate({{c: 0xDC00 + c for c in range(128, 160)}}).encode('{read}', 'surrogateescape')")
        };
        Some(if self.written == Encoding::CESU_8 {
            encode + ".decode('utf-8', 'surrogatepass').encode('utf-16', 'surrogatepass').decode('utf-16')"
        } else {
            format!("{encode}.decode('{}')", self.written.name_in(Program::Python, bytes)?)
        })
    }
}
