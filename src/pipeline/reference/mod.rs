//! Compares a text with an older copy of it, which comes from git (`--since`) or from a file that the user names.
//!
//! - `new_problems` lets `check` report only the problems that the older copy did not have.
//! - `restoring` lets `fix` put back the characters that the text has lost since then.

mod git;
mod new_problems;
mod restoring;

use std::collections::HashSet;
use std::io;

pub(crate) use git::{GitFile, GitRevision, GitVersion};
pub(crate) use new_problems::{KnownFindings, compare_with_old};
pub(crate) use restoring::{RestoreRequest, Restored, restore};

use super::TextInput;
use crate::analysis::findings::{Kind, Kinds, Scope};
use crate::codec::encoding::Encoding;
use crate::codec::source::{Input, Source};
use crate::format::readers::Storage;

/// How much of each version is compared to tell whether they are in the same encoding.
const SAMPLE_LEN: u64 = 1 << 20;

/// Opens an older copy of `text`, in the `named` encoding or else in the one that it is detected or declared to have.
pub(crate) fn open_old_copy(
    text: &TextInput,
    name: String,
    source: Source,
    named: Option<Encoding>,
) -> io::Result<TextInput> {
    let mut old = TextInput::open(name, Input::Seekable(source.clone()), named, text.languages)?;
    if let Some(own) = old.detection.take() {
        let is_guess = own.basis == crate::analysis::detect::Basis::Statistics;
        let detection = if is_guess { text.declared.weigh(&source, own, text.languages)? } else { own };
        old.encoding = detection.encoding();
        old.detection = Some(detection);
    }
    old.encoding = old.final_encoding()?;
    Ok(TextInput { path: text.path.clone(), is_found: text.is_found, declared: text.declared.clone(), ..old })
}

/// Returns whether a seekable text shows signs that characters were lost.
pub(crate) fn has_losses(text: &TextInput) -> io::Result<bool> {
    let Some(copy) = text.try_clone() else { return Ok(true) };
    let mut scan = super::scan(copy, &Scope::of(Kinds::of(&[Kind::Lost])))?;
    while let Some(batch) = scan.next_batch()? {
        if !batch.findings.is_empty() || batch.text.contains('\u{FFFD}') || batch.text.contains("ï¿½") {
            return Ok(true);
        }
    }
    Ok(false)
}

fn storage_of(text: &mut TextInput) -> io::Result<Storage> {
    Ok(Storage::of(text.encoding, &text.source()?.read(0..4)?))
}

/// Returns whether the text is plain ASCII, which is the same in most encodings.
fn is_ascii(text: &mut TextInput) -> io::Result<bool> {
    let mut is_ascii = text.encoding.keeps_ascii();
    let source = text.source()?;
    super::verify::for_each_piece(&source, source.len(), |piece| is_ascii = is_ascii && piece.is_ascii())?;
    Ok(is_ascii)
}

/// Returns whether both have a word outside ASCII with the same bytes.
fn share_a_word(one: &[u8], other: &[u8]) -> bool {
    let words = |bytes| {
        let all = <[u8]>::split(bytes, |byte| byte.is_ascii() && !byte.is_ascii_alphanumeric());
        HashSet::<&[u8]>::from_iter(all.filter(|word| !word.is_ascii()))
    };
    !words(one).is_disjoint(&words(other))
}

/// Returns how `old` was stored, if `text` has another encoding or BOM.
///
/// An edit can change the guess at a legacy encoding, although the bytes of the other words are as before. In that
/// case both are read in the same encoding from here on.
fn changed_storage(text: &mut TextInput, old: &mut TextInput) -> io::Result<Option<Storage>> {
    text.encoding = text.final_encoding()?;
    let before = storage_of(old)?;
    let now = storage_of(text)?;
    if before == now || old.source()?.len() == 0 || text.source()?.len() == 0 {
        return Ok(None);
    }
    if before.has_bom != now.has_bom || !before.encoding.keeps_ascii() || !now.encoding.keeps_ascii() {
        return Ok(Some(before));
    }
    if is_ascii(old)? || is_ascii(text)? {
        return Ok(None);
    }
    let old_bytes = old.source()?.read(0..SAMPLE_LEN)?;
    let new_bytes = text.source()?.read(0..SAMPLE_LEN)?;
    let is_all_utf8 =
        now.is_utf8() && Encoding::UTF_8.borrow_text(&new_bytes).is_some_and(|it| it.len() + 4 > new_bytes.len());
    if !is_all_utf8 && share_a_word(&old_bytes, &new_bytes) {
        if text.detection.is_some() {
            text.encoding = old.encoding;
            text.detection = old.detection.clone();
        } else {
            old.encoding = text.encoding;
            old.detection = None;
        }
        return Ok(None);
    }
    // Two guesses at legacy encodings show a conversion only if they give the same word from different bytes.
    let is_proven = before.is_utf8()
        || now.is_utf8()
        || share_a_word(
            before.encoding.decode_lossy(&old_bytes).as_bytes(),
            now.encoding.decode_lossy(&new_bytes).as_bytes(),
        );
    Ok(is_proven.then_some(before))
}
