//! Checks whether another program would read a file correctly, for `check --for PROGRAM`.
//!
//! The file is decoded twice, in its real encoding and as that program would. The finding is at the first place where
//! the two differ, or where the program would reject the bytes. The same comparison checks the encoding that
//! `.gitattributes` or `.editorconfig` declares.

use std::io;
use std::ops::Range;

use super::{StreamDecoder, TextInput};
use crate::analysis::findings::Kind;
use crate::codec::encoding::Encoding;
use crate::codec::source::Source;
use crate::codec::text::{Chunk, Chunks, Position};
use crate::codec::unicode::mention;
use crate::format::readers::{DecodingBasis, OnMalformed, ReaderAdvice, ReaderChoice, ReaderDecoding, Storage};
use crate::format::syntax::Syntax;

/// How many bytes at the start of a file are searched for the labels that a reader follows.
const START_LEN: u64 = 32 << 10;
/// How many bytes of text are quoted before and after the place.
const BEFORE: usize = 32;
const AFTER: usize = 64;

/// An error about how a file as a whole is read. It is shown at the first place where that matters.
#[derive(Clone, Debug)]
pub(crate) struct FileFinding {
    pub kind: Kind,
    pub place: MisreadPlace,
    /// The cause in a few words. Like `explanation`, it is safe to print.
    pub headline: String,
    /// What to do, in whole sentences.
    pub explanation: String,
    pub advice: Vec<ReaderAdvice>,
}

/// A character that a reader gets wrong.
#[derive(Clone, Debug)]
pub(crate) struct MisreadPlace {
    pub span: Range<u64>,
    pub line: u64,
    pub column: u64,
    pub character: String,
    /// The part of the line around it, as it is and as the reader shows it.
    pub actual: String,
    pub shows: String,
}

impl MisreadPlace {
    /// Describes the character at `index` of the chunk's text. `position` is that of the chunk's start.
    fn new(
        chunk: &Chunk<'_>,
        index: usize,
        mut position: Position,
        read_as: Encoding,
        on_malformed: OnMalformed,
    ) -> Self {
        let text = chunk.text;
        let index = text.floor_char_boundary(index.min(text.len().saturating_sub(1)));
        let character = text[index..].chars().next().unwrap_or_default();
        position.advance(&text[..index]);
        let (line, column) = position.of(Some(character));
        let line_start = text[..index].rfind(['\n', '\r']).map_or(0, |end| end + 1);
        let start = line_start.max(text.ceil_char_boundary(index.saturating_sub(BEFORE)));
        let after = text.ceil_char_boundary(index + 1);
        let line_end = text[after..].find(['\n', '\r']).map_or(text.len(), |len| after + len);
        let end = line_end.min(text.floor_char_boundary(after + AFTER));
        let mut offsets = chunk.offsets();
        let first = offsets.end_of(start);
        let span = offsets.start_of(index)..offsets.end_of(after);
        let last = offsets.end_of(end);
        let bytes = &chunk.bytes[(first - chunk.start.offset) as usize..(last - chunk.start.offset) as usize];
        let mut shows = String::new();
        for unit in read_as.units(bytes) {
            match bytes[unit.offset as usize..unit.end() as usize] {
                [byte @ 0x80..0xA0]
                    if unit.fault().is_some()
                        && read_as.code_page().is_some()
                        && on_malformed == OnMalformed::ShowControl =>
                {
                    shows.push(byte.into());
                }
                _ => shows.extend(unit.lossy_chars()),
            }
        }
        Self { span, line, column, character: character.into(), actual: text[start..end].into(), shows }
    }
}

/// The first place of each sort where reading in one encoding goes wrong.
#[derive(Default)]
struct Discrepancies {
    /// The reader gets another character.
    different: Option<MisreadPlace>,
    /// The bytes are not valid in the reader's encoding.
    malformed: Option<MisreadPlace>,
    /// The character does not fit the encoding in which the reader stores it.
    unstorable: Option<MisreadPlace>,
}

/// Decodes `source` in its real `encoding` and in `read_as`, and returns the first places where that goes wrong.
fn compare(
    source: &Source,
    encoding: Encoding,
    read_as: Encoding,
    skips_bom: bool,
    on_malformed: OnMalformed,
    must_fit: Option<Encoding>,
) -> io::Result<Discrepancies> {
    let mut found = Discrepancies::default();
    let mut chunks = Chunks::new(source.reader(0..source.len()), encoding);
    let mut decoder = StreamDecoder::default();
    let mut position = Position::default();
    while let Some(chunk) = chunks.next_chunk()? {
        let place = |index| MisreadPlace::new(&chunk, index, position, read_as, on_malformed);
        let faults_before = decoder.malformed_count();
        let has_bom = chunk.start.offset == 0 && chunk.text.starts_with('\u{FEFF}');
        let skipped = if has_bom && skips_bom { '\u{FEFF}'.len_utf8() } else { 0 };
        let bytes = &chunk.bytes[(chunk.offsets().end_of(skipped) - chunk.start.offset) as usize..];
        let text = &chunk.text[skipped..];
        let shown = decoder.decode(bytes, read_as, chunk.end() == source.len());
        if found.different.is_none() {
            let same_len = shown.bytes().zip(text.bytes()).take_while(|(shown, own)| shown == own).count();
            let shows_bom = has_bom && !skips_bom;
            found.different =
                (shows_bom || shown != text).then(|| place(if shows_bom { 0 } else { skipped + same_len }));
        }
        if decoder.malformed_count() > faults_before && found.malformed.is_none() {
            let fault = read_as.units(chunk.bytes).find(|unit| unit.fault().is_some()).map_or(0, |unit| unit.offset);
            let before = chunk.units().take_while(|unit| unit.end() <= chunk.start.offset + fault);
            found.malformed = Some(place(before.flat_map(|unit| unit.lossy_chars()).map(char::len_utf8).sum()));
        }
        if let Some(target) = must_fit.filter(|_| found.unstorable.is_none() && chunk.holes.is_empty()) {
            let bom_len = chunk.text.len() - chunk.text.trim_start_matches('\u{FEFF}').len();
            found.unstorable = target.encode(&chunk.text[bom_len..]).err().map(|misfit| place(bom_len + misfit.index));
        }
        if found.different.is_some() && (found.malformed.is_some() || on_malformed != OnMalformed::Reject) {
            break;
        }
        position.advance(chunk.text);
    }
    Ok(found)
}

/// Returns how `choice` would decode `text`.
pub(crate) fn decoding_by(choice: ReaderChoice, text: &mut TextInput) -> io::Result<ReaderDecoding> {
    let start = text.source()?.read(0..START_LEN)?;
    let attribute = text.declared.encodings.iter().find(|it| it.setting.starts_with("working-tree-encoding"));
    Ok(choice.decoding(text.path.as_deref(), &start, text.encoding, attribute.and_then(|it| it.encoding)))
}

/// Checks whether the reader would get the text that the input has.
pub(crate) fn check_reader(choice: ReaderChoice, text: &mut TextInput) -> io::Result<Option<FileFinding>> {
    let source = text.source()?;
    let encoding = text.final_encoding()?;
    let decoding = decoding_by(choice, text)?;
    let ReaderDecoding { reader, encoding: read_as, basis, skips_bom, on_malformed, must_fit } = decoding;
    // If our own guess is weak and the reader's encoding is one of the candidates, the reader may well be right.
    let doubtful = text.detection.as_ref().filter(|detection| detection.is_doubtful());
    let may_be_right = doubtful.is_some_and(|detection| {
        detection.leaders().iter().any(|it| it.encoding == read_as || it.equivalents.contains(&read_as))
    });
    let encoding = if may_be_right { read_as } else { encoding };
    let storage = Storage::of(encoding, &source.read(0..4)?);
    let found = compare(&source, encoding, read_as, skips_bom, on_malformed, must_fit)?;

    // The BLOBs in a dump are not read as text. Any other malformed bytes are found by the scan.
    let is_dump = reader.stores_in_setting && text.path.as_deref().and_then(Syntax::of_path) == Some(Syntax::Sql);
    let rejects = on_malformed == OnMalformed::Reject && !(is_dump && read_as == encoding);
    let title = capitalized(reader.program.title);
    let how = match basis {
        DecodingBasis::Label => ", as it is labelled",
        _ => "",
    };
    let in_file = match basis {
        DecodingBasis::Label => format!("make the bytes and their label agree (`mojiscope fix --for {choice}`)"),
        _ => format!("save the file as {} (`mojiscope fix --for {choice}`)", decoding.recommended_storage()),
    };
    let would_guess = reader.guesses && basis == DecodingBasis::Assumption && !encoding.is_unicode();
    let mut advice = Vec::from_iter([reader.advice(in_file)].into_iter().chain(reader.setting_to_read(Some(storage))));
    let (place, headline) = match found {
        Discrepancies { malformed: Some(place), .. } if rejects && read_as == encoding => {
            advice = vec![reader.advice("repair the file with `mojiscope fix`".into())];
            (place, format!("{title} would reject these bytes, which are not valid {read_as}"))
        }
        Discrepancies { malformed: Some(place), .. } if rejects => {
            (place, format!("{title} would read this {encoding} as {read_as}{how}, and reject it"))
        }
        Discrepancies { different: Some(place), .. } if would_guess => {
            (place, format!("{title} would have to guess that this is {encoding}, or else read it as {read_as}"))
        }
        Discrepancies { different: Some(place), .. } if read_as == encoding => {
            (place, format!("{title} would take the BOM for part of the text"))
        }
        Discrepancies { different: Some(place), .. } => {
            (place, format!("{title} would read this {encoding} as {read_as}{how}"))
        }
        Discrepancies { unstorable: Some(place), .. } => {
            advice = Vec::from_iter(reader.setting_to_write());
            let target = must_fit.unwrap_or(read_as);
            let headline = format!(
                "{title} would reject {}, which {target} cannot store",
                mention(place.character.chars().next().unwrap_or_default())
            );
            (place, headline)
        }
        _ => return Ok(None),
    };
    let explanation = match &advice[..] {
        [in_file, in_program] => {
            format!("{}. Or, in {}, {}.", capitalized(&in_file.change), reader.program.title, in_program.change)
        }
        other => String::from_iter(other.iter().map(|advice| capitalized(&advice.change) + ".")),
    };
    Ok(Some(FileFinding { kind: Kind::Misread, place, headline, explanation, advice }))
}

/// Checks the input against the encoding that `.gitattributes` or `.editorconfig` declares for it.
pub(crate) fn check_declared(text: &mut TextInput) -> io::Result<Option<FileFinding>> {
    let contradicted = text.detection.as_ref().and_then(|detection| text.declared.contradicted_by(detection));
    let Some((declared, read_as)) = contradicted.and_then(|it| Some((it.clone(), it.encoding?))) else {
        return Ok(None);
    };
    let source = text.source()?;
    let encoding = text.encoding;
    let found = compare(
        &source,
        encoding,
        read_as.resolve(&source.read(0..4)?),
        read_as.is_unicode(),
        OnMalformed::Replace,
        None,
    )?;
    Ok(found.different.map(|place| FileFinding {
        kind: Kind::Declaration,
        place,
        headline: format!("{} says {}, but the bytes are {encoding}", declared.file, declared.setting),
        explanation: format!(
            "A program that follows that setting will garble the text. Correct the setting, or convert the file with \
             `mojiscope convert -t {read_as} -w`."
        ),
        advice: Vec::new(),
    }))
}

fn capitalized(text: &str) -> String {
    // The names of these programs are always written in lower case.
    if text.starts_with("cmd.exe") || text == "git" {
        return text.into();
    }
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}
