//! Decides which encodings the values of a container are really in, and decodes each value.
//!
//! Values that declare the same encoding form a group. Within a group, those that are valid UTF-8 and the others are
//! sampled into separate pools, and the others also into a pool for each field. Detection gives a verdict on each pool.
//! A value is then read in the encoding of its pool, unless it clearly reads better in another.

#[cfg(feature = "program")]
mod detections;

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;

use crate::analysis::detect::best_legacy;
use crate::analysis::language::{Languages, score};
use crate::codec::encoding::Encoding;
use crate::codec::source::Source;
use crate::format::container::limits::MAX_VALUE_LEN;
use crate::format::container::{
    ChangeLog, Changes, ContainerValue, Correction, DeclaredEncoding, NewValue, Result, ValueRole,
};
use crate::pipeline::parts::encodings::{EncodingVerdict, judge_encoding};
use crate::pipeline::parts::{OpenContainer, PartOptions};

/// How many bytes a sample holds, and how many of them may come from one value.
const MAX_SAMPLE_LEN: usize = 32 << 10;
const MAX_SAMPLED_VALUE_LEN: usize = 2 << 10;
/// How many fields of a container get a sample of their own, and how many declared encodings.
const MAX_FIELDS: usize = 128;
const MAX_GROUPS: usize = 128;
/// How many values a field needs to show that it alone is in the declared encoding.
const MIN_FIELD_VALUES: u64 = 4;
/// How many values that do not fit their pool are judged alone. Each takes about a millisecond.
const MAX_JUDGED_ALONE: u32 = 5000;
/// By how many bits another reading of one value must be more plausible, to count against the verdict on its pool.
const MIN_BITS_TO_OVERRULE_POOL: f64 = 12.0;

/// Distinct values, one on each line. A repeated value, such as a folder's name, is no new evidence.
#[derive(Default)]
pub(in crate::pipeline::parts) struct ValueSample {
    pub lines: Vec<u8>,
    /// How many values were offered.
    pub count: u64,
    seen: HashSet<u64>,
}

impl ValueSample {
    pub(in crate::pipeline::parts) fn add(&mut self, bytes: &[u8]) {
        self.count += 1;
        if self.lines.len() >= MAX_SAMPLE_LEN || !self.seen.insert(self.seen.hasher().hash_one(bytes)) {
            return;
        }
        // A long value is sampled from its first word outside ASCII, and cut at a space, where no character is cut.
        let first = bytes.iter().position(|byte| !byte.is_ascii()).unwrap_or_default();
        let rest = &bytes[if bytes.len() > MAX_SAMPLED_VALUE_LEN { first.saturating_sub(64) } else { 0 }..];
        let tail = rest.get(MAX_SAMPLED_VALUE_LEN..).unwrap_or_default();
        let end =
            tail.iter().take(MAX_SAMPLE_LEN).position(|byte| *byte <= b' ').unwrap_or(tail.len().min(MAX_SAMPLE_LEN));
        self.lines.extend(rest.iter().take(MAX_SAMPLED_VALUE_LEN + end).map(|byte| b' '.max(*byte)));
        self.lines.push(b'\n');
    }
}

/// A sample of values, and the encoding that was detected for it.
#[derive(Default)]
struct Pool {
    sample: ValueSample,
    verdict: Option<EncodingVerdict>,
}

/// The values that declare the same encoding in the same way.
struct ValueGroup {
    declared: DeclaredEncoding,
    has_names: bool,
    /// The values that are not ASCII, and are valid UTF-8.
    utf8: Pool,
    /// The values that are not valid UTF-8.
    legacy: Pool,
    legacy_by_field: HashMap<String, Pool>,
}

/// One decoded value.
pub(crate) struct ValueText {
    pub text: String,
    pub encoding: Encoding,
    pub is_sure: bool,
    /// Whether no encoding reads it, so that `text` has U+FFFD.
    pub is_malformed: bool,
}

/// Decodes the values of one container in the encodings that they are really in.
pub(crate) struct ValueReader {
    groups: Vec<ValueGroup>,
    languages: Languages,
    has_suspects: bool,
    /// What the first value in UTF-16 declares.
    wide: Option<DeclaredEncoding>,
    judged_alone: Cell<u32>,
    /// How many values there are, not counting the names of members.
    pub text_count: u64,
}

/// Tests whether a value may be more than plain ASCII.
pub(super) fn is_suspect(value: &ContainerValue<'_>) -> bool {
    !value.bytes.is_ascii() || !value.declared.encoding.keeps_plain_ascii()
}

/// Splits a path at its slashes, since each folder may have been named on another system. No encoding here hides a slash.
fn segments<'a>(value: &ContainerValue<'a>) -> impl Iterator<Item = &'a [u8]> + use<'a> {
    let is_path = value.role != ValueRole::Text;
    value.bytes.split(move |byte| is_path && *byte == b'/')
}

/// Tests for UTF-8, of which a field's end may have cut off the last character.
fn is_utf8(bytes: &[u8]) -> bool {
    const ENOUGH: usize = 6;
    let has_enough = |valid: &[u8]| valid.iter().filter(|byte| !byte.is_ascii()).count() >= ENOUGH;
    str::from_utf8(bytes)
        .err()
        .is_none_or(|error| error.error_len().is_none() && has_enough(&bytes[..error.valid_up_to()]))
}

/// Decodes `bytes` if they are valid in `encoding` and give no C1 control.
fn cleanly_decoded(encoding: Encoding, bytes: &[u8]) -> Option<String> {
    encoding.decode(bytes).ok().filter(|text| !text.contains(|char| matches!(char, '\u{80}'..='\u{9F}')))
}

impl ValueReader {
    /// Samples all the values of `container`.
    pub(crate) fn new(container: &OpenContainer, options: &PartOptions) -> Result<Self> {
        let mut reader = Self {
            groups: Vec::new(),
            languages: options.languages,
            has_suspects: false,
            wide: None,
            judged_alone: Cell::new(0),
            text_count: 0,
        };
        let listed = container.container.values(&mut |value| {
            reader.sample(&value);
            Ok(())
        });
        listed.map_err(|error| error.at(&container.place))?;
        let has_legacy = reader.groups.iter().any(|group| group.legacy.sample.count > 0);
        let siblings = has_legacy.then(|| options.siblings.evidence_for(container, options.languages)).flatten();
        for group in &mut reader.groups {
            if group.legacy_by_field.len() == 1 || group.declared.correction == Correction::Relabel {
                group.legacy_by_field.clear();
            }
            let utf8 = Some(&mut group.utf8).filter(|_| group.declared.encoding != Encoding::UTF_8);
            for pool in utf8.into_iter().chain([&mut group.legacy]).chain(group.legacy_by_field.values_mut()) {
                if pool.sample.count > 0 {
                    let lines = Source::from_bytes(pool.sample.lines.as_slice());
                    let verdict = judge_encoding(&lines, &group.declared, siblings.as_ref(), options)?;
                    pool.verdict = Some(verdict).filter(|verdict| verdict.encoding.keeps_ascii());
                }
            }
        }
        Ok(reader)
    }

    fn sample(&mut self, value: &ContainerValue<'_>) {
        self.text_count += u64::from(value.role == ValueRole::Text);
        self.has_suspects |= is_suspect(value) || value.bytes.len() > MAX_VALUE_LEN;
        if self.wide.is_none() && value.declared.encoding.code_unit_len() > 1 {
            self.wide = Some(value.declared.clone());
        }
        if value.bytes.is_ascii() || !value.declared.encoding.keeps_ascii() {
            return;
        }
        if self.group_of(value).is_none() && self.groups.len() < MAX_GROUPS {
            self.groups.push(ValueGroup {
                declared: value.declared.clone(),
                has_names: value.role != ValueRole::Text,
                utf8: Pool::default(),
                legacy: Pool::default(),
                legacy_by_field: HashMap::new(),
            });
        }
        let Some(group) = self.groups.iter_mut().find(|group| group.declared == *value.declared) else { return };
        for segment in segments(value).filter(|segment| !segment.is_ascii()) {
            if is_utf8(segment) {
                group.utf8.sample.add(segment.utf8_chunks().next().map_or(segment, |chunk| chunk.valid().as_bytes()));
                continue;
            }
            group.legacy.sample.add(segment);
            if !group.legacy_by_field.contains_key(value.field) && group.legacy_by_field.len() < MAX_FIELDS {
                group.legacy_by_field.insert(value.field.into(), Pool::default());
            }
            if let Some(pool) = group.legacy_by_field.get_mut(value.field) {
                pool.sample.add(segment);
            }
        }
    }

    fn group_of(&self, value: &ContainerValue<'_>) -> Option<&ValueGroup> {
        self.groups.iter().find(|group| group.declared == *value.declared)
    }

    /// Returns the verdict on an archive's unmarked names, if `value` is one of them and they are not in the default.
    ///
    /// Such a name may read the same in the default by chance. Programs that assume another one would still garble it.
    pub(super) fn verdict_on_unmarked_name(&self, value: &ContainerValue<'_>) -> Option<&EncodingVerdict> {
        let declared = value.declared;
        let is_unmarked = value.role == ValueRole::Name && declared.is_default && !declared.encoding.is_unicode();
        let group = self.group_of(value).filter(|_| is_unmarked && !value.bytes.is_ascii())?;
        group.legacy.verdict.as_ref().filter(|verdict| verdict.encoding != declared.encoding)
    }

    pub(super) fn has_suspects(&self) -> bool {
        self.has_suspects
    }

    /// Returns the encoding that the shared label should name, and whether that is sure, if it names another one now.
    pub(super) fn false_label(&self) -> Option<(Encoding, bool)> {
        let group = self.groups.iter().find(|group| group.declared.correction == Correction::Relabel)?;
        let utf8_count = group.utf8.sample.count;
        let legacy_count = group.legacy.sample.count;
        // A new label must not spoil many values that the old one reads rightly. Some are valid UTF-8 by chance.
        let (pool, is_uniform) = match legacy_count > utf8_count {
            true => (&group.legacy, utf8_count * 4 <= legacy_count || group.declared.encoding != Encoding::UTF_8),
            false => (&group.utf8, legacy_count == 0),
        };
        let verdict = pool.verdict.as_ref().filter(|verdict| verdict.encoding != group.declared.encoding)?;
        Some((verdict.encoding, verdict.is_sure && is_uniform))
    }

    /// Decodes one value.
    pub(crate) fn read(&self, value: &ContainerValue<'_>) -> ValueText {
        let declared = value.declared.encoding;
        let Some(group) = self.group_of(value).filter(|_| !value.bytes.is_ascii()) else {
            return decoded_as(declared, value.bytes);
        };
        let mut whole = ValueText { text: String::new(), encoding: declared, is_sure: true, is_malformed: false };
        for (index, bytes) in segments(value).enumerate() {
            let segment =
                if bytes.is_ascii() { decoded_as(declared, bytes) } else { self.read_segment(group, value, bytes) };
            whole.text.extend((index > 0).then_some('/'));
            whole.text.push_str(&segment.text);
            whole.encoding = if whole.encoding == declared { segment.encoding } else { whole.encoding };
            whole.is_sure &= segment.is_sure;
            whole.is_malformed |= segment.is_malformed;
        }
        whole
    }

    /// Decodes a value that is not ASCII, or one segment of a path.
    fn read_segment(&self, group: &ValueGroup, value: &ContainerValue<'_>, bytes: &[u8]) -> ValueText {
        let declared = group.declared.encoding;
        // A few values fit the declared encoding too easily to overrule a sure verdict on the whole container. Each of them
        // gets whichever of the two readings is more plausible.
        let pool = group.legacy_by_field.get(value.field);
        let of_field = pool.and_then(|pool| pool.verdict.as_ref());
        let is_contested = group.legacy.verdict.as_ref().is_some_and(|verdict| verdict.is_sure)
            && pool.is_some_and(|pool| pool.sample.count < MIN_FIELD_VALUES)
            && of_field.is_some_and(|verdict| verdict.encoding == declared);
        let of_field = of_field.filter(|_| !is_contested);
        let legacy = of_field.filter(|verdict| verdict.is_sure).or(group.legacy.verdict.as_ref());
        let in_legacy = || {
            let &EncodingVerdict { encoding, is_sure, .. } = legacy?;
            let is_cut = value.may_be_cut && encoding.is_multi_byte() && encoding.decode(bytes).is_err();
            let bytes = &bytes[..bytes.len() - usize::from(is_cut)];
            Some(ValueText { text: cleanly_decoded(encoding, bytes)?, encoding, is_sure, is_malformed: false })
        };
        if is_utf8(bytes) {
            return read_valid_utf8(group, bytes, in_legacy);
        }
        let Some(reading) = in_legacy() else { return self.read_alone(group, legacy, bytes) };
        if reading.encoding == declared || group.declared.correction == Correction::Relabel {
            return reading;
        }
        let margin = if is_contested { 0.0 } else { MIN_BITS_TO_OVERRULE_POOL };
        better_reading(&group.declared, bytes, &reading.text, margin).unwrap_or(reading)
    }

    /// Reads bytes that do not fit the verdict on their pool.
    fn read_alone(&self, group: &ValueGroup, pool: Option<&EncodingVerdict>, bytes: &[u8]) -> ValueText {
        let expected = pool.map_or(group.declared.encoding, |verdict| verdict.encoding);
        let as_expected = decoded_as(expected, bytes);
        let is_only_cut =
            as_expected.text.find(char::REPLACEMENT_CHARACTER).is_some_and(|at| at + 3 == as_expected.text.len());
        let is_alone = !(is_only_cut && expected.is_multi_byte() && !expected.is_unicode());
        if !is_alone || self.judged_alone.replace(self.judged_alone.get().saturating_add(1)) >= MAX_JUDGED_ALONE {
            return as_expected;
        }
        let best = best_legacy(&bytes[..bytes.len().min(MAX_SAMPLE_LEN)], self.languages);
        let is_text = best.encoding.keeps_ascii() && !bytes.iter().any(|byte| *byte < b'\t');
        match cleanly_decoded(best.encoding, bytes).filter(|_| is_text) {
            Some(text) => ValueText { text, encoding: best.encoding, is_sure: false, is_malformed: false },
            None => as_expected,
        }
    }

    /// Collects the right text of each name that is in another encoding than it declares.
    pub(in crate::pipeline::parts) fn corrected_names(&self, container: &OpenContainer) -> Result<Changes> {
        let mut names = ChangeLog::default();
        let is_misread = |group: &ValueGroup| {
            let mut verdicts = [&group.utf8, &group.legacy].into_iter().filter_map(|pool| pool.verdict.as_ref());
            group.has_names && verdicts.any(|verdict| verdict.encoding != group.declared.encoding)
        };
        if self.groups.iter().any(is_misread) {
            container.container.values(&mut |value| {
                if value.role == ValueRole::Name && !value.bytes.is_ascii() {
                    names.push_value(value.id, &NewValue { text: self.read(&value).text, ..NewValue::default() })?;
                }
                Ok(())
            })?;
        }
        Ok(names.finish()?)
    }
}

fn decoded_as(encoding: Encoding, bytes: &[u8]) -> ValueText {
    let decoded = encoding.decode(bytes);
    let is_malformed = decoded.is_err();
    ValueText { text: decoded.unwrap_or_else(|_| encoding.decode_lossy(bytes)), encoding, is_sure: true, is_malformed }
}

/// Decodes bytes that are valid UTF-8. If they may be so by chance, the reading from `in_legacy` competes.
fn read_valid_utf8(group: &ValueGroup, bytes: &[u8], in_legacy: impl FnOnce() -> Option<ValueText>) -> ValueText {
    let utf8 = match &group.utf8.verdict {
        Some(verdict) => ValueText { is_sure: verdict.is_sure, ..decoded_as(verdict.encoding, bytes) },
        None => decoded_as(Encoding::UTF_8, bytes),
    };
    if group.legacy.sample.count < group.utf8.sample.count {
        return utf8;
    }
    // Among many East Asian values, one or two characters that are also valid UTF-8 prove nothing.
    let is_outnumbered = group.utf8.sample.count * 4 <= group.legacy.sample.count
        && bytes.iter().filter(|byte| !byte.is_ascii()).count() <= 4;
    let is_likelier = |legacy: &ValueText| {
        is_outnumbered && legacy.is_sure && legacy.encoding.is_multi_byte()
            || score(&legacy.text).bits <= score(&utf8.text).bits
    };
    in_legacy().filter(is_likelier).unwrap_or(utf8)
}

/// Tries `bytes` in the declared encoding, or in windows-1252 if that is Unicode, since a few values of a pool may be
/// in it after all. Returns that reading if it beats `pool_text` by `margin` bits.
fn better_reading(declared: &DeclaredEncoding, bytes: &[u8], pool_text: &str, margin: f64) -> Option<ValueText> {
    // A Western language never has four letters outside ASCII in a row, which saves scoring most other text.
    let is_western = declared.encoding.is_unicode() || declared.encoding == Encoding::ISO_8859_1 || declared.is_default;
    if is_western && bytes.split(u8::is_ascii).any(|run| run.len() >= 4) {
        return None;
    }
    let encoding = if declared.encoding.is_unicode() { Encoding::WINDOWS_1252 } else { declared.encoding };
    let text = cleanly_decoded(encoding, bytes)?;
    let is_better = text != pool_text && score(&text).bits + margin < score(pool_text).bits;
    is_better.then_some(ValueText { text, encoding, is_sure: encoding == declared.encoding, is_malformed: false })
}
