//! Separates the new problems in a text from those that an older copy already had, for `check --since`.
//!
//! Lines move between versions, so a finding is identified by a hash of its line, or else of its word. Each old finding
//! excuses one finding with the same hash. A change of encoding, and letters that became `?`, show only in the
//! comparison and are reported here.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::io;

use super::{changed_storage, storage_of};
use crate::analysis::findings::{Batch, Finding, Kind, Kinds, Scope, Severity};
use crate::analysis::restore::{RestoreEvent, find_restorations};
use crate::codec::text::notation::counted;
use crate::pipeline::misread::MisreadPlace;
use crate::pipeline::{FileFinding, TextInput, scan};

/// Past this many different findings in the old copy, further ones are only counted by kind.
const MAX_KEYS: usize = 200_000;
/// How many bytes of its line on each side identify a finding.
const CONTEXT: usize = 64;

/// What identifies a finding when the lines around it move.
struct FindingKeys {
    kind: Kind,
    /// A hash of its kind and its line.
    line: u64,
    /// A hash of its kind and its word, which survives an edit elsewhere on the line.
    word: u64,
}

impl FindingKeys {
    fn of(finding: &Finding, batch: &Batch<'_>) -> Self {
        let kind = finding.kind();
        let range = finding.range();
        let text = &*batch.text;
        let before = &text[text.ceil_char_boundary(range.start.saturating_sub(CONTEXT))..range.start];
        let after = &text[range.end..text.floor_char_boundary(range.end + CONTEXT)];
        let hash = |is_end: fn(char) -> bool| {
            let context = (before.rsplit(is_end).next(), &text[range.clone()], after.split(is_end).next());
            // These are reported once for the whole text, wherever it first shows.
            let is_placed = !matches!(kind, Kind::NotUtf8 | Kind::Bom | Kind::LineEndings | Kind::ByteOrder);
            foldhash::fast::FixedState::default().hash_one((kind, is_placed.then_some(context)))
        };
        Self { kind, line: hash(|char| matches!(char, '\n' | '\r')), word: hash(|char| !char.is_alphanumeric()) }
    }
}

/// Takes one from the count for `key`, and returns whether there was one.
fn take_one<K: std::hash::Hash + Eq>(counts: &mut HashMap<K, u64>, key: &K) -> bool {
    counts.get_mut(key).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
}

/// The findings of an older copy. Each excuses one finding of the text.
#[derive(Clone, Default)]
pub(crate) struct KnownFindings {
    by_line: HashMap<u64, u64>,
    /// Only those whose line the text no longer has.
    by_word: HashMap<u64, u64>,
    by_kind: HashMap<Kind, u64>,
    /// The kinds that a finding about the whole file already covers.
    covered: Kinds,
}

impl KnownFindings {
    fn add(&mut self, keys: &FindingKeys) {
        if self.by_line.len() < MAX_KEYS || self.by_line.contains_key(&keys.line) {
            *self.by_line.entry(keys.line).or_default() += 1;
            *self.by_word.entry(keys.word).or_default() += 1;
        } else {
            *self.by_kind.entry(keys.kind).or_default() += 1;
        }
    }

    fn excuses(&mut self, keys: &FindingKeys) -> bool {
        self.covered.has(keys.kind)
            || take_one(&mut self.by_line, &keys.line)
            || take_one(&mut self.by_word, &keys.word)
            || take_one(&mut self.by_kind, &keys.kind)
    }

    /// Removes the old findings from the next batch of the text.
    pub(crate) fn keep_new(&mut self, batch: &mut Batch<'_>) {
        let mut findings = std::mem::take(&mut batch.findings);
        findings.retain(|finding| !self.excuses(&FindingKeys::of(finding, batch)));
        batch.findings = findings;
    }
}

fn for_each_finding(text: &TextInput, scope: &Scope, mut visit: impl FnMut(&Finding, FindingKeys)) -> io::Result<()> {
    let mut scan = scan(text.try_clone().expect("both texts are seekable by now"), scope)?;
    while let Some(batch) = scan.next_batch()? {
        batch.findings.iter().for_each(|finding| visit(finding, FindingKeys::of(finding, &batch)));
    }
    Ok(())
}

/// Compares `text` with its `old` copy. Returns the old findings, and the new errors that only the comparison shows.
pub(crate) fn compare_with_old(
    text: &mut TextInput,
    old: &mut TextInput,
    scope: &Scope,
) -> io::Result<(KnownFindings, Vec<FileFinding>)> {
    let mut known = KnownFindings::default();
    let mut errors = Vec::new();
    if let Some(before) = changed_storage(text, old)? {
        known.covered = Kinds::of(&[Kind::NotUtf8, Kind::Bom]);
        let start = text.encoding.decode_lossy(&text.source()?.read(0..256)?);
        let line = String::from(start.trim_start_matches('\u{FEFF}').split(['\n', '\r']).next().unwrap_or_default());
        let character = line.chars().take(1).collect();
        errors.push(FileFinding {
            kind: Kind::EncodingChanged,
            place: MisreadPlace { span: 0..1, line: 1, column: 1, character, actual: line.clone(), shows: line },
            headline: format!("the file is {}, but {} is {before}", storage_of(text)?, old.name),
            explanation:
                "A program that expects the old encoding will misread it. `fix -w` with the same --since converts \
                it back. If the change is intended, add --ignore encoding-changed."
                    .into(),
            advice: Vec::new(),
        });
    }
    for_each_finding(old, scope, |_, keys| known.add(&keys))?;
    // A finding whose line is unchanged excuses only itself, and not a new one with the same word.
    let mut unseen = known.by_line.clone();
    let mut losses = Vec::new();
    for_each_finding(text, scope, |finding, keys| {
        if take_one(&mut unseen, &keys.line) {
            take_one(&mut known.by_word, &keys.word);
        } else if keys.kind == Kind::Lost && finding.severity() == Severity::Error && losses.len() < MAX_KEYS {
            losses.push(keys);
        }
    })?;
    let mut trial = KnownFindings { by_line: unseen, ..known.clone() };
    if losses.iter().all(|keys| trial.excuses(keys))
        && let Some(error) = find_silent_loss(text, old)?
    {
        known.covered = known.covered.union(Kinds::of(&[Kind::Lost]));
        errors.push(error);
    }
    errors.retain(|error| scope.kinds.has(error.kind));
    Ok((known, errors))
}

/// Looks for losses that a scan cannot be sure of, such as letters that became question marks.
fn find_silent_loss(text: &mut TextInput, old: &mut TextInput) -> io::Result<Option<FileFinding>> {
    let mut first = None;
    let mut count = 0;
    find_restorations((&text.source()?, text.encoding), (&old.source()?, old.encoding), &mut |event| {
        if let RestoreEvent::Found(found) = event {
            count += found.text.chars().count() as u64;
            first.get_or_insert_with(|| {
                let [before, after] = found.context(CONTEXT / 2);
                let actual = [before, found.damaged(), after].concat();
                let character = found.damaged().into();
                MisreadPlace {
                    span: found.span.clone(),
                    line: found.line,
                    column: found.column,
                    character,
                    shows: actual.clone(),
                    actual,
                }
            });
        }
        true
    })?;
    Ok(first.map(|place| FileFinding {
        kind: Kind::Lost,
        place,
        headline: format!("the file has lost {} that {} has", counted(count, "character"), old.name),
        explanation: "A program saved it in an encoding that lacks them. `fix -w` with the same --since restores them."
            .into(),
        advice: Vec::new(),
    }))
}
