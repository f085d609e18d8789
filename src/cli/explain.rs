//! The `explain` command, which shows step by step how a character, a string or some bytes are encoded.
//!
//! `teach` works out the handout, and `view` formats it. This module parses the arguments and writes the JSON form.

use std::io::{self, Read, Write};

use serde_json::{Map, Value, json};

use super::common::args::Origin;
use super::common::json::write_record;
use super::common::pages::{PageFormat, print_pages};
use super::{Context, Failure, Outcome, Status, note};
use crate::codec::text::notation::hex;
use crate::codec::unicode::{BlockRange, Facts, name, safe_excerpt};
use crate::teach::explain::decoding::DecodingHandout;
use crate::teach::explain::emoji::sequence_name;
use crate::teach::explain::handout::{CharacterSteps, Handout};
use crate::teach::explain::historic::HistoricForm;
use crate::teach::explain::query::{ExplainQuery, ExplainQueryError};
use crate::view::Line;
use crate::view::handout::{HandoutSection, decoding_lines, handout_lines, named};

#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  mojiscope explain U+1F4A9          from a code point to its bytes, step by step
  mojiscope explain Ćma              a string, character by character
  mojiscope explain pile of poo      by name
  mojiscope explain 'Ã©'             how mojibake happened
  mojiscope explain --hex 'C4 85'    from bytes to code points
  mojiscope explain ą --only utf-8 --format svg > slide.svg")]
pub(super) struct ExplainArgs {
    /// Text (Ćma), code points (U+1F4A9) or a name (pile of poo). Several words are joined with spaces
    #[arg(value_name = "TEXT|U+XXXX|NAME", required_unless_present = "bytes", conflicts_with = "bytes")]
    words: Vec<String>,
    /// Read the argument as text, even if it is a name or a code point
    #[arg(long, conflicts_with = "name")]
    text: bool,
    /// Read the argument as a name, and list similar names if no character has it
    #[arg(long)]
    name: bool,
    /// Decode the argument from a historic form of Unicode, or from Morse code
    #[arg(long, value_name = "FORM", ignore_case = true, conflicts_with_all = ["text", "name"])]
    from: Option<HistoricForm>,
    /// Explain these bytes, from their bits to their code points: 'C4 85'
    #[arg(long, value_name = "HEX", group = "bytes", conflicts_with_all = ["text", "name", "from", "only"])]
    hex: Option<String>,
    /// The same, for bytes given as bits: '11000100 10000101'
    #[arg(long, value_name = "BITS", group = "bytes", conflicts_with_all = ["text", "name", "from", "only"])]
    bits: Option<String>,
    /// The encoding of --hex or --bits [default: that of their BOM, or UTF-8]
    #[arg(short, long, value_name = "ENC", requires = "bytes", conflicts_with = "words")]
    encoding: Option<String>,
    /// Print only these sections, separated by commas
    #[arg(long, value_name = "SECTION,…", value_delimiter = ',', ignore_case = true, conflicts_with = "json")]
    only: Vec<HandoutSection>,
    /// How the handout is written
    #[arg(long, value_name = "FORMAT", default_value = "text", conflicts_with = "json")]
    format: PageFormat,
    /// Print one line of JSON, with nothing shortened
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &ExplainArgs, context: &Context) -> Outcome {
    if let Some(bytes) = given_bytes(args)? {
        return explain_bytes(bytes, args, context);
    }
    let typed = args.words.join(" ");
    let query = match (args.text, args.name) {
        _ if let Some(form) = args.from => ExplainQuery::of_form(form, &typed),
        (true, _) => ExplainQuery::of_text(&typed),
        (_, true) => ExplainQuery::of_name(&typed),
        _ => ExplainQuery::guess(&typed),
    };
    let query = match query {
        Ok(query) => query,
        Err(error) => return report_error(&error, context),
    };
    if args.json {
        let mut out = io::BufWriter::new(io::stdout().lock());
        Handout::all_for(&query).try_for_each(|handout| write_record(&mut out, &record(&query, &handout)))?;
        out.flush()?;
    } else {
        let pages = Handout::all_for(&query).map(|handout| handout_lines(&query, &handout, &args.only));
        print_pages(&safe_excerpt(&typed, 80), &Vec::from_iter(pages), args.format, context)?;
    }
    Ok(Status::Fine)
}

/// Returns the bytes of `--hex` or `--bits`, if either is given.
fn given_bytes(args: &ExplainArgs) -> Result<Option<Vec<u8>>, Failure> {
    let Some(origin) = args.hex.as_deref().map(Origin::Hex).or(args.bits.as_deref().map(Origin::Bits)) else {
        return Ok(None);
    };
    let mut bytes = Vec::new();
    origin.open(None)?.into_reader().read_to_end(&mut bytes)?;
    if bytes.is_empty() { Err(Failure::new("there are no bytes to explain")) } else { Ok(Some(bytes)) }
}

fn explain_bytes(bytes: Vec<u8>, args: &ExplainArgs, context: &Context) -> Outcome {
    let handout = DecodingHandout::new(bytes, context.input_encoding(args.encoding.as_deref())?);
    if args.json {
        write_record(&mut io::stdout().lock(), &decoding_record(&handout))?;
    } else {
        print_pages(&safe_excerpt(&hex(&handout.bytes), 80), &[decoding_lines(&handout)?], args.format, context)?;
    }
    Ok(Status::Fine)
}

fn decoding_record(DecodingHandout { bytes, encoding, .. }: &DecodingHandout) -> Value {
    let units = encoding.units(bytes).map(|unit| {
        json!({
            "offset": unit.offset,
            "hex": compact_hex(&bytes[unit.offset as usize..unit.end() as usize]),
            "code_points": Vec::from_iter(unit.code_points()),
            "fault": unit.fault().map(|fault| fault.reason().code()),
        })
    });
    json!({
        "reading": "bytes",
        "encoding": encoding.name(),
        "text": encoding.decode_lossy(bytes),
        "units": Vec::from_iter(units),
    })
}

fn report_error(error: &ExplainQueryError, context: &Context) -> Outcome {
    let near = match error {
        ExplainQueryError::UnknownName { near, .. } if !near.is_empty() => near,
        _ => return Err(Failure::new(error)),
    };
    note(format_args!("{error}; the nearest names are:"));
    let printer = context.printer(&io::stderr());
    for char in near {
        printer.print(&mut io::stderr(), &Line::plain("  ").followed_by(named(*char)))?;
    }
    Ok(Status::Incomplete)
}

fn compact_hex(bytes: &[u8]) -> String {
    hex(bytes).replace(' ', "").to_ascii_lowercase()
}

/// An object whose keys are names as the handout prints them: `upper case` becomes `upper_case`.
fn keyed<'a>(entries: impl IntoIterator<Item = (&'a str, String)>) -> Map<String, Value> {
    entries.into_iter().map(|(key, value)| (key.to_ascii_lowercase().replace(' ', "_"), value.into())).collect()
}

fn record(query: &ExplainQuery, handout: &Handout) -> Value {
    let lengths = handout.lengths();
    let lengths = json!({
        "bytes": lengths.utf8_bytes, "code_units": lengths.utf16_units,
        "code_points": lengths.code_points, "graphemes": lengths.graphemes,
    });
    let code_points: Vec<u32> = match &handout.character {
        Some(character) => vec![character.code_point],
        None => handout.graphemes().flat_map(str::chars).map(u32::from).collect(),
    };
    let legacy = handout.legacy.iter().flat_map(|(bytes, holders)| holders.iter().map(move |holder| (holder, bytes)));
    let encodings = handout.forms.iter().map(|(encoding, bytes)| (encoding, bytes)).chain(legacy);
    let encodings = encodings.map(|(encoding, bytes)| (encoding.name().to_owned(), compact_hex(bytes).into()));
    let misreadings = handout.misreadings.iter().map(|wrong| {
        json!({ "written": wrong.written.name(), "read": wrong.read.name(), "times": wrong.times, "text": wrong.text })
    });
    let near = query.near.iter().map(|char| json!({ "code_point": u32::from(*char), "name": name((*char).into()) }));
    let mojibake = handout.mojibake.as_ref().map(|found| {
        let causes = Vec::from_iter(found.histories.iter().map(|history| history.chain.to_string()));
        json!({ "repaired": found.repaired, "sure": found.is_sure, "causes": causes })
    });
    json!({
        "reading": query.reading.code(),
        "text": handout.text,
        "code_points": code_points,
        "character": handout.character.as_ref().map(character_record),
        "lengths": handout.text.is_some().then_some(lengths),
        "graphemes": handout.graphemes().collect::<Vec<_>>(),
        "normalization": handout.text.is_some().then(|| keyed(handout.normal_forms())),
        "encodings": encodings.collect::<Map<_, _>>(),
        "escapes": keyed(handout.escapes.iter().map(|(syntax, escaped)| (syntax.name(), escaped.clone()))),
        "misreadings": misreadings.collect::<Vec<_>>(),
        "historic": handout.historic.iter().map(|(form, written)| (form.name().into(), written.as_str().into())).collect::<Map<_, _>>(),
        "mojibake": mojibake,
        "emoji": Vec::from_iter(handout.graphemes().filter_map(sequence_name)),
        "near_names": near.collect::<Vec<_>>(),
    })
}

fn character_record(character: &CharacterSteps) -> Value {
    let facts = Facts(character.code_point);
    let utf8 =
        character.utf8.bytes.iter().map(
            |byte| json!({ "hex": compact_hex(&[byte.0]), "template": byte.template(), "payload": byte.payload() }),
        );
    let pair = character.pair.map(|pair| {
        json!({ "offset": pair.offset, "top": pair.top, "bottom": pair.bottom, "high": pair.high, "low": pair.low })
    });
    json!({
        "name": name(character.code_point),
        "category": facts.category_code(),
        "block": BlockRange::holding(character.code_point).map(BlockRange::name),
        "plane": facts.plane().0,
        "script": facts.script_name(),
        "direction": facts.direction_code(),
        "width": facts.width_name(),
        "remark": character.remark,
        "related": keyed(character.relatives.iter().cloned()),
        "utf8": utf8.collect::<Vec<_>>(),
        "surrogates": pair,
    })
}
