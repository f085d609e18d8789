//! The options that give an input's language, syntax, fields and reader, which several commands share.

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::Failure;
use crate::analysis::findings::{Kind, Kinds, Scope};
use crate::analysis::language::Languages;
use crate::format::readers::{Assumption, NamedReader, ReaderChoice};
use crate::format::syntax::Syntax;

#[derive(Debug, Default, clap::Args)]
pub(in crate::cli) struct LanguageArgs {
    /// The languages of the text, such as de,pl
    #[arg(long = "language", value_name = "CODE,…", value_delimiter = ',')]
    pub languages: Vec<String>,
}

impl LanguageArgs {
    pub(in crate::cli) fn resolve(&self) -> Result<Languages, Failure> {
        Languages::named(&self.languages).map_err(|error| Failure::new(format_args!("--language: {error}")))
    }
}

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct ScopeArgs {
    /// Look only at these CSV columns, by header or by number from 1, or at these JSON keys
    #[arg(long = "field", value_name = "NAME,…", value_delimiter = ',', value_parser = clap::builder::NonEmptyStringValueParser::new())]
    fields: Vec<String>,
    /// The syntax of the input [default: from its name and its first records]
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = PossibleValuesParser::new(Syntax::names()).map(|name| Syntax::named(&name)))]
    syntax: Option<Syntax>,
    #[command(flatten)]
    language: LanguageArgs,
}

impl ScopeArgs {
    pub(in crate::cli) fn resolve(&self, kinds: Kinds) -> Result<Scope, Failure> {
        Ok(Scope {
            syntax: self.syntax,
            fields: self.fields.as_slice().into(),
            languages: self.language.resolve()?,
            ..Scope::of(kinds)
        })
    }
}

/// Returns a parser that accepts the names of `kinds`.
pub(in crate::cli) fn kind_parser(kinds: Kinds) -> impl TypedValueParser<Value = Kind> {
    PossibleValuesParser::new(kinds.iter().map(Kind::name)).try_map(|name| name.parse::<Kind>())
}

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct ReaderArgs {
    #[arg(long = "for", value_name = "READER[:ENC]", help = reader_help())]
    reader: Option<String>,
}

fn reader_help() -> String {
    let names = Vec::from_iter(ReaderChoice::all().iter().map(|reader| reader.name)).join(", ");
    format!("The program that will read the file, and the encoding it is set to: {names}")
}

/// Lists the readers with their default encodings and versions, for the end of the help.
pub(in crate::cli) fn reader_list() -> String {
    let row = |reader: &&NamedReader| {
        let default = match reader.program.assumption {
            Assumption::CodePage(default) | Assumption::Configured(default) => default.to_string(),
            _ => String::new(),
        };
        format!("  {:13}{default:14}{}\n", reader.name, reader.versions)
    };
    let rows = String::from_iter(ReaderChoice::all().iter().map(row));
    format!("Readers, with their default ENC and the versions that are described:\n{rows}")
}

impl ReaderArgs {
    pub(in crate::cli) fn resolve(&self) -> Result<Option<ReaderChoice>, Failure> {
        self.reader
            .as_deref()
            .map(ReaderChoice::parse)
            .transpose()
            .map_err(|cause| Failure::new(format_args!("--for: {cause}")))
    }
}
