//! Recognises files whose bytes are counted or signed, so that moving or changing one breaks them.

use std::collections::{HashMap, HashSet};
use std::{fmt, io};

use memchr::memmem;

use super::Original;
use crate::codec::encoding::Group;
use crate::pipeline::verify::for_each_piece;

/// How many bytes at each end of a file are examined.
const END_LEN: u64 = 64 << 10;

const RECORDS: &str = "it has fixed-width records, whose columns would move";

/// A kind of file that depends on its exact bytes. It displays as a clause that can follow "since".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FixedLayout {
    description: &'static str,
    /// Whether any change breaks it. Otherwise only a change of length does.
    pub(super) is_signed: bool,
}

impl FixedLayout {
    #[cfg(feature = "program")]
    pub(in crate::pipeline) const DETACHED_SIGNATURE: Self =
        Self { description: "the signature file beside it would no longer match", is_signed: true };

    pub(super) fn is_records(self) -> bool {
        self.description == RECORDS
    }
}

impl fmt::Display for FixedLayout {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.description)
    }
}

/// The parts of a file that the tests look at, with one byte for each code unit.
struct Ends {
    /// In lower case. For an RCS file it is `,v`.
    extension: String,
    head: Vec<u8>,
    tail: Vec<u8>,
    is_whole: bool,
}

impl Ends {
    fn starts_with(&self, openings: &[&str]) -> bool {
        openings.iter().any(|opening| self.head.starts_with(opening.as_bytes()))
    }

    fn contains(&self, part: &str) -> bool {
        [&self.head, &self.tail].iter().any(|end| memmem::find(end, part.as_bytes()).is_some())
    }

    fn has_line(&self, opening: &str) -> bool {
        self.starts_with(&[opening]) || self.contains(&format!("\n{opening}"))
    }

    fn has_extension(&self, extensions: &[&str]) -> bool {
        extensions.contains(&self.extension.as_str())
    }
}

type Test = fn(&Ends) -> bool;

/// The files that no change leaves intact.
const SIGNED: [(&str, Test); 5] = [
    ("it has a PGP signature", |ends| ends.has_line("-----BEGIN PGP SIGNED MESSAGE-----")),
    ("it is a signed message", |ends| ends.has_line("Content-Type: multipart/signed")),
    ("it has an Authenticode signature", |ends| {
        ends.contains(" SIG # Begin signature block") || ends.contains(" SIG '' Begin signature block")
    }),
    ("it has an XML signature", |ends| ends.contains("/xmldsig#") && ends.contains("SignatureValue>")),
    ("it is a patch, which must match the bytes of the files that it changes", is_patch),
];

/// The files that store lengths or offsets in bytes.
const COUNTED: [(&str, Test); 10] = [
    ("it is a Python pickle, which depends on its exact bytes", |ends| {
        ends.has_extension(&["pkl", "pickle"])
            || ends.starts_with(&["(dp0\n", "(dp1\n", "(lp0\n", "(lp1\n", "ccopy_reg\n"])
            || matches!(ends.head[..], [0x80, 2..=5, ..])
    }),
    ("it is bencoded, as torrents are, with lengths in bytes", |ends| {
        let key = ends.head.strip_prefix(b"d").filter(|_| ends.tail.ends_with(b"e"));
        ends.has_extension(&["torrent"]) || key.is_some_and(|key| starts_with_number(key, b":"))
    }),
    ("it is a Subversion dump, with lengths in bytes", |ends| {
        ends.starts_with(&["SVN-fs-dump-format-version:"])
            || ends.starts_with(&["K "]) && starts_with_number(&ends.head[2..], b"\n") && ends.has_line("V ")
    }),
    ("it is a git fast-export stream, with lengths in bytes", |ends| {
        ends.starts_with(&["blob\n", "reset refs/", "commit refs/", "feature "]) && ends.has_line("data ")
    }),
    ("it is an RCS file, which holds the history of another file", |ends| {
        ends.has_extension(&[",v"]) || ends.starts_with(&["head\t", "head "]) && ends.has_line("symbols")
    }),
    ("it has Content-Length headers, which count bytes", |ends| {
        ends.starts_with(&["WARC/", "HTTP/", "From ", "GET ", "POST ", "PUT ", "Content-"])
            && (ends.has_line("Content-Length: ") || ends.has_line("content-length: "))
    }),
    ("it is a Redis log, with lengths in bytes", |ends| {
        ends.head.strip_prefix(b"*").is_some_and(|rest| starts_with_number(rest, b"\r\n$"))
    }),
    ("it has MARC records, with lengths in bytes", |ends| {
        ends.head.get(..5).is_some_and(|len| len.iter().all(u8::is_ascii_digit)) && ends.contains("\x1E\x1D")
    }),
    ("it is a script that reads itself at a byte offset", |ends| {
        let reads_itself = |line: &[u8]| {
            let has = |part: &str| memmem::find(line, part.as_bytes()).is_some();
            has("$0") && (has("tail -c") || has("head -c") || has("dd "))
        };
        ends.starts_with(&["#!"]) && ends.head.split(|byte| *byte == b'\n').any(reads_itself)
    }),
    (RECORDS, has_fixed_width_records),
];

/// Returns what makes the bytes of `original` fixed, if anything does.
pub(super) fn find(original: &Original, has_nul: bool) -> io::Result<Option<FixedLayout>> {
    let ends = ends_of(original)?;
    let first = |tests: &[(&'static str, Test)], is_signed| {
        tests.iter().find(|(_, test)| test(&ends)).map(|&(description, _)| FixedLayout { description, is_signed })
    };
    if has_nul && (ends.starts_with(&["#!"]) || has_embedded_file(original)?) {
        return Ok(Some(FixedLayout { description: "it has an archive or other binary data inside", is_signed: true }));
    }
    // Mainframes store records of one length without line ends.
    let is_mainframe_data =
        original.encoding.group() == Group::Ebcdic && !ends.contains("\n") && ends.head.len() >= 160;
    let records = FixedLayout { description: RECORDS, is_signed: false };
    Ok(first(&SIGNED, true).or_else(|| first(&COUNTED, false)).or(is_mainframe_data.then_some(records)))
}

fn ends_of(original: &Original) -> io::Result<Ends> {
    let Original { source, encoding, path, .. } = original;
    let read = |start: u64| -> io::Result<Vec<u8>> {
        let bytes = source.read(start..start + END_LEN)?;
        if encoding.keeps_ascii() {
            return Ok(bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&bytes).into());
        }
        let narrow = |char: char| if char == '\u{85}' { b'\n' } else { u8::try_from(char).unwrap_or(u8::MAX) };
        Ok(encoding.decode_lossy(&bytes).trim_start_matches('\u{FEFF}').chars().map(narrow).collect())
    };
    let name = path.as_deref().and_then(|path| path.file_name()).unwrap_or_default().to_string_lossy().to_lowercase();
    let extension = if name.ends_with(",v") { ",v" } else { name.rsplit_once('.').map_or("", |(_, it)| it) };
    let tail_start = source.len().saturating_sub(END_LEN).next_multiple_of(4);
    Ok(Ends { extension: extension.into(), head: read(0)?, tail: read(tail_start)?, is_whole: tail_start == 0 })
}

fn starts_with_number(text: &[u8], follower: &[u8]) -> bool {
    let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    digits > 0 && text[digits..].starts_with(follower)
}

/// A manual or a test that quotes a diff is not a patch, so the content alone counts only where the name says little.
fn is_patch(ends: &Ends) -> bool {
    let has_hunk = ends.has_line("+++ ") && ends.has_line("@@ -") || ends.has_line("***************\n*** ");
    let may_be_patch =
        ends.has_extension(&["", "txt", "eml", "mbox"]) || ends.starts_with(&["diff ", "--- ", "*** ", "Index: "]);
    ends.has_extension(&["patch", "diff", "dpatch", "rej", "debdiff"]) || has_hunk && may_be_patch
}

fn has_embedded_file(original: &Original) -> io::Result<bool> {
    const SIGNATURES: [&[u8]; 10] = [
        b"ustar\0",
        b"ustar  \0",
        b"\x1F\x8B\x08",
        b"PK\x03\x04",
        b"1AY&SY",
        b"\xFD7zXZ\0",
        b"\x28\xB5\x2F\xFD",
        b"\x7FELF",
        b"\x89PNG\r\n",
        b"__HALT_COMPILER",
    ];
    const OVERLAP: usize = 16;
    let mut is_found = false;
    let mut window = Vec::new();
    for_each_piece(&original.source, original.source.len(), |piece| {
        window.drain(..window.len().saturating_sub(OVERLAP));
        window.extend_from_slice(piece);
        is_found = is_found || SIGNATURES.iter().any(|signature| memmem::find(&window, signature).is_some());
    })?;
    Ok(is_found)
}

/// Looks for records whose fields are padded with spaces so that they start at the same bytes.
fn has_fixed_width_records(ends: &Ends) -> bool {
    const MIN_RECORDS: usize = 3;
    const MIN_UNBROKEN_LEN: usize = 240;
    let mut lines = Vec::from_iter(ends.head.split(|byte| matches!(byte, b'\n' | b'\r')).filter(|it| it.len() > 1));
    if let [only] = lines[..] {
        let padding = only.windows(2).filter(|pair| pair == b"  ").count();
        let is_markup = ends.starts_with(&["<", "{", "["]);
        return !is_markup
            && only.len() >= MIN_UNBROKEN_LEN
            && padding * 6 > only.len()
            && padding_of(only).count() >= 6;
    }
    lines.truncate(lines.len().saturating_sub(usize::from(!ends.is_whole)));
    // A table that is drawn for people lines up on the screen, which a conversion does not change.
    if lines.len() < MIN_RECORDS || lines.iter().any(|line| line.starts_with(b"|") || line.starts_with(b"+-")) {
        return false;
    }
    // For each column at which padding ends, the number of lines where it does and the columns where it began.
    let mut columns = HashMap::<usize, (usize, HashSet<usize>)>::new();
    let mut lengths = HashMap::<usize, usize>::new();
    for line in &lines {
        *lengths.entry(line.len()).or_default() += 1;
        for padding in padding_of(line) {
            let (count, starts) = columns.entry(padding.end).or_default();
            *count += 1;
            starts.insert(padding.start);
        }
    }
    let aligned = columns.values().filter(|(_, starts)| starts.len() > 1).map(|(count, _)| *count).max().unwrap_or(0);
    // A header and a trailer may have other lengths, and a file may have a few kinds of record.
    let mut counts = Vec::from_iter(lengths.into_values().filter(|count| *count >= MIN_RECORDS));
    counts.sort_unstable_by_key(|count| std::cmp::Reverse(*count));
    let uniform: usize = counts.iter().take(3).sum();
    let has_uniform_lengths = uniform > 0 && (uniform + 2 >= lines.len() || uniform * 10 >= lines.len() * 9);
    let is_data = ends.has_extension(&["dat", "prn", "fwf", "sdf"]);
    has_uniform_lengths && aligned * 3 >= lines.len() || is_data && aligned * 10 >= lines.len() * 7
}

/// Returns the runs of two or more spaces that follow a value.
fn padding_of(line: &[u8]) -> impl Iterator<Item = std::ops::Range<usize>> {
    let runs = line.chunk_by(|one, other| (*one == b' ') == (*other == b' '));
    let placed = runs.scan(0, |end, run| Some((std::mem::replace(end, *end + run.len()), run)));
    placed.filter(|(start, run)| *start > 0 && run.starts_with(b"  ")).map(|(start, run)| start..start + run.len())
}
