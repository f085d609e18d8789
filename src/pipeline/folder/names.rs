//! Finds the problems in file names, for `check` on a folder and for `fix --names`.
//!
//! One name is too short to tell much, so all the names in a folder are examined together. Those in UTF-8 are scanned
//! as one text. The others are detected as one text, to find their legacy encoding.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::ops::Range;
use std::path::Path;

use crate::analysis::detect::{Detection, Neighbours, detect_among};
use crate::analysis::findings::{Finding, Kind, Kinds, RepairPolicy, Scan, Scope, Severity};
use crate::analysis::language::Languages;
use crate::analysis::repair::Plan;
use crate::codec::encoding::Encoding;
use crate::codec::source::{Input, Source};
use crate::codec::unicode::safe_path;
use crate::format::syntax::Syntax;

/// The kinds that mean the same in a name as in a text.
const KINDS: Kinds = {
    use Kind::*;
    Kinds::of(&[Mojibake, StrayBom, Lost, Unencodable, Invisible, Bidi, OddSpace, Confusable, NotNfc, Control])
};
/// An encoding that the user names counts as much as this many neighbouring names.
const NAMED_WEIGHT: u64 = 1 << 10;
/// A name with this many bytes outside ASCII is taken to have a whole word in another script.
const WHOLE_WORD: usize = 8;

#[derive(Clone, Debug)]
pub(crate) struct NameFinding {
    pub kind: Kind,
    pub severity: Severity,
    /// Its range in the bytes of the name.
    pub span: Range<usize>,
    pub column: u64,
    pub text: String,
    pub remedy: Option<String>,
    pub is_sure: bool,
    /// This and `background` are safe to print.
    pub headline: String,
    background: String,
}

/// The findings in the names of one folder, and the evidence that they give.
pub(crate) struct FolderNames {
    languages: Languages,
    in_utf8: HashMap<OsString, Vec<NameFinding>>,
    /// The encoding of the names that are not UTF-8, if there are several and it is clear.
    legacy: Option<Neighbours>,
}

impl FolderNames {
    pub(crate) fn is_suspect(name: &OsStr) -> bool {
        !name.as_encoded_bytes().iter().all(|byte| matches!(byte, b' '..=b'~'))
    }

    /// Examines the names in `folder`. One that cannot be listed gives no evidence.
    pub(crate) fn in_folder(folder: &Path, scope: &Scope) -> Self {
        let entries = std::fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
        Self::of(entries.map(|entry| entry.file_name()).filter(|name| Self::is_suspect(name)).collect(), scope)
    }

    pub(super) fn of(mut names: Vec<OsString>, scope: &Scope) -> Self {
        names.sort();
        let (utf8, others): (Vec<_>, Vec<_>) = names.into_iter().partition(|name| name.to_str().is_some());
        let together = (others.len() > 1).then(|| detected(&joined(&others), scope.languages, Neighbours::default()));
        let legacy = together.and_then(|it| Neighbours::of(&it, others.len() as u64));
        Self { languages: scope.languages, in_utf8: faults_in_utf8(utf8, scope), legacy }
    }

    /// Returns the problems in `name`. `of_contents` gives the encodings of the text in the files nearby.
    pub(crate) fn faults(
        &self,
        name: &OsStr,
        named: Option<Encoding>,
        of_contents: impl FnOnce() -> Option<Neighbours>,
    ) -> Vec<NameFinding> {
        if name.to_str().is_some() {
            return self.in_utf8.get(name).cloned().unwrap_or_default();
        }
        let bytes = name.as_encoded_bytes();
        let named = named.filter(|it| it.keeps_ascii() && !it.is_unicode());
        let detection = self.detect_name(bytes, named, of_contents);
        let reading = |encoding: Encoding| {
            encoding.decode(bytes).ok().filter(|text| encoding.keeps_ascii() && !text.contains(char::is_control))
        };
        let encoding = named.filter(|named| reading(*named).is_some()).unwrap_or(detection.encoding());
        let remedy = reading(encoding);

        // A word in another script is better evidence than a few accents.
        let is_whole_word = bytes.iter().filter(|it| !it.is_ascii()).count() >= WHOLE_WORD
            && detection.candidates[0].confidence >= 0.99;
        let is_doubtful = detection.is_tie || detection.is_poor_guess() || detection.is_thin && !is_whole_word;
        // The user's encoding may be meant for the contents only.
        let is_sure =
            if Some(encoding) == named { is_doubtful || remedy == reading(detection.encoding()) } else { !is_doubtful };
        vec![NameFinding::not_utf8(name, encoding, remedy, is_sure)]
    }

    /// Detects the encoding of one name. If that is doubtful, the user's encoding, the other names or the contents help.
    fn detect_name(
        &self,
        name: &[u8],
        named: Option<Encoding>,
        of_contents: impl FnOnce() -> Option<Neighbours>,
    ) -> Detection {
        let line = [name, b"\n"].concat();
        let alone = detected(&line, self.languages, Neighbours::default());
        if !alone.is_doubtful() {
            return alone;
        }
        let neighbours = named
            .map(|named| Neighbours::all_in(named, NAMED_WEIGHT))
            .or_else(|| self.legacy.clone())
            .or_else(of_contents);
        neighbours.map_or(alone, |neighbours| detected(&line, self.languages, neighbours))
    }
}

fn joined(names: &[OsString]) -> Vec<u8> {
    names.iter().flat_map(|name| name.as_encoded_bytes().iter().chain(b"\n")).copied().collect()
}

fn detected(bytes: &[u8], languages: Languages, neighbours: Neighbours) -> Detection {
    detect_among(&Source::from_bytes(bytes), languages, neighbours).expect("memory can be read")
}

/// Scans the names as one text, with a name on each line, and returns the findings of each.
fn faults_in_utf8(names: Vec<OsString>, scope: &Scope) -> HashMap<OsString, Vec<NameFinding>> {
    // The empty line keeps a BOM in the first name from being taken for the BOM of the whole text.
    let text = [b"\n".as_slice(), &joined(&names)].concat();
    let starts =
        Vec::from_iter(names.iter().scan(1, |next, name| Some(std::mem::replace(next, *next + name.len() + 1))));
    let scope =
        Scope { kinds: scope.kinds.within(KINDS), syntax: Some(Syntax::Text), fields: [].into(), ..scope.clone() };
    let mut all = HashMap::<OsString, Vec<NameFinding>>::new();
    let Ok(mut scan) = Scan::of_input(Input::Seekable(Source::from_bytes(text)), Encoding::UTF_8, None, scope) else {
        return all;
    };
    while let Ok(Some(batch)) = scan.next_batch() {
        for finding in &batch.findings {
            let index = starts.partition_point(|start| *start as u64 <= finding.span().start).saturating_sub(1);
            let start = (finding.span().start as usize).saturating_sub(starts[index]);
            let span = start..start + finding.range().len();
            if span.end <= names[index].len() {
                all.entry(names[index].clone()).or_default().push(NameFinding::of(finding, span));
            }
        }
    }
    all
}

impl NameFinding {
    /// Describes a name that is not UTF-8. `remedy` is its text in `encoding`, if it is valid in that.
    fn not_utf8(name: &OsStr, encoding: Encoding, remedy: Option<String>, is_sure: bool) -> Self {
        let malformed = Self {
            kind: Kind::Malformed,
            severity: Severity::Error,
            span: 0..name.len(),
            column: 1,
            text: safe_path(name.as_ref()),
            remedy: None,
            is_sure: false,
            headline: "the name is neither UTF-8 nor text in another encoding".into(),
            background: "Typical of a name that was cut short.".into(),
        };
        if remedy.is_none() {
            return malformed;
        }
        Self {
            kind: Kind::NotUtf8,
            severity: Severity::Warning,
            remedy,
            is_sure,
            headline: format!("the name is {}{encoding}, not UTF-8", if is_sure { "" } else { "perhaps " }),
            background: "Typical of an old archive or disk.".into(),
            ..malformed
        }
    }

    fn of(finding: &Finding, span: Range<usize>) -> Self {
        // A name with U+FFFD in it is no better than a garbled one, and can no longer be repaired.
        let remedy = finding.offer().filter(|_| !finding.is_lossy()).map(String::from);
        Self {
            kind: finding.kind(),
            severity: finding.severity(),
            span,
            column: finding.column(),
            text: finding.text().into(),
            is_sure: finding.is_sure() && remedy.is_some(),
            remedy,
            headline: format!("in the name, {}", finding.headline()),
            background: finding.advice().background.into(),
        }
    }

    /// Says where the problem usually comes from, and what to run. It is safe to print.
    pub(crate) fn advice(&self) -> String {
        let also = if self.kind.policy() == RepairPolicy::OnRequest {
            format!(" --also {}", self.kind)
        } else {
            String::new()
        };
        match (&self.remedy, self.is_sure) {
            (None, _) => self.background.clone(),
            (_, true) => format!("{} `fix --names{also}` renames it.", self.background),
            (_, false) => format!("{} `fix --names-only{also} --unsure` renames it.", self.background),
        }
    }

    pub(crate) fn is_taken_by(&self, plan: &Plan) -> bool {
        self.remedy.is_some() && plan.kinds.has(self.kind) && (self.is_sure || plan.takes_unsure)
    }
}

/// Returns `name` with the repairs of `faults`, if that gives another name that is valid.
pub(crate) fn repaired_name<'a>(name: &OsStr, faults: impl IntoIterator<Item = &'a NameFinding>) -> Option<String> {
    let old = name.as_encoded_bytes();
    let mut new = Vec::new();
    let mut done = 0;
    for (span, remedy) in faults.into_iter().filter_map(|fault| Some((&fault.span, fault.remedy.as_ref()?))) {
        if span.start >= done {
            new.extend([&old[done..span.start], remedy.as_bytes()].concat());
            done = span.end;
        }
    }
    new.extend(&old[done..]);
    let is_name = |new: &String| Path::new(new).file_name() == Some(new.as_ref()) && !new.contains('\0');
    String::from_utf8(new).ok().filter(|new| is_name(new) && name != new.as_str())
}
