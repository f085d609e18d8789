//! Turns the options that all commands share (`--color`, `--theme`, `--ascii` and `--table`) into a [`Context`], which
//! each command receives.

use std::io::{IsTerminal, Read};
use std::path::Path;

use clap::ColorChoice;

use super::Failure;
use super::args::GlobalArgs;
use crate::codec::encoding::Encoding;
use crate::codec::unicode::{Repertoire, safe_path};
use crate::view::theme::{Printer, Theme};

const MAX_TABLE_LEN: u64 = 1 << 20;

pub(in crate::cli) struct Context {
    color: ColorChoice,
    pub theme: Option<Theme>,
    pub repertoire: Repertoire,
    /// The encoding that `--table` loaded.
    pub table: Option<Encoding>,
}

impl Context {
    pub(in crate::cli) fn new(args: &GlobalArgs) -> Result<Self, Failure> {
        let repertoire = if args.ascii { Repertoire::Ascii } else { Repertoire::Unicode };
        Ok(Self {
            color: args.color,
            theme: args.theme,
            repertoire,
            table: args.table.as_deref().map(load_table).transpose()?,
        })
    }

    /// Whether to write colours to `stream`.
    pub(in crate::cli) fn colors(&self, stream: &impl IsTerminal) -> bool {
        // The console of Windows prints escape sequences as text until it is asked not to.
        let obeys_escapes = stream.is_terminal() && anstyle_query::windows::enable_ansi_colors() != Some(false);
        match self.color {
            ColorChoice::Always => true,
            ColorChoice::Never => false,
            ColorChoice::Auto if anstyle_query::no_color() => false,
            ColorChoice::Auto => {
                anstyle_query::clicolor_force()
                    || obeys_escapes && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
            }
        }
    }

    /// Returns a printer for `stream` that follows the options.
    pub(in crate::cli) fn printer(&self, stream: &impl IsTerminal) -> Printer {
        Printer { theme: self.colors(stream).then(|| self.theme.unwrap_or_default()), repertoire: self.repertoire }
    }

    /// Returns the loaded table if `name` is `table` or the stem of its file.
    fn table_named(&self, name: &str) -> Option<Encoding> {
        self.table.filter(|table| name.eq_ignore_ascii_case("table") || name == table.name())
    }

    /// Returns the encoding that `name` means for reading.
    pub(in crate::cli) fn encoding(&self, name: &str) -> Result<Encoding, Failure> {
        self.table_named(name).map_or_else(|| name.parse().map_err(Failure::new), Ok)
    }

    /// Returns the encoding that `name` means for writing.
    pub(in crate::cli) fn target(&self, name: &str) -> Result<Encoding, Failure> {
        self.table_named(name).map_or_else(|| Encoding::as_target(name).map_err(Failure::new), Ok)
    }

    /// Returns the encoding that the user chose for the input: by `-e` or `-f`, or else by `--table`.
    pub(in crate::cli) fn input_encoding(&self, name: Option<&str>) -> Result<Option<Encoding>, Failure> {
        Ok(name.map(|name| self.encoding(name)).transpose()?.or(self.table))
    }

    /// Like [`Self::input_encoding`], but also accepts the names for raw bytes.
    pub(in crate::cli) fn reading(&self, name: Option<&str>) -> Result<Option<Encoding>, Failure> {
        match name {
            Some(name) if ["raw", "binary", "bytes"].contains(&&*name.to_ascii_lowercase()) => {
                Ok(Some(Encoding::BYTES))
            }
            name => self.input_encoding(name),
        }
    }
}

fn load_table(path: &Path) -> Result<Encoding, Failure> {
    let shown = safe_path(path);
    let mut bytes = Vec::new();
    let read =
        crate::codec::source::open_file(path).and_then(|file| file.take(MAX_TABLE_LEN + 1).read_to_end(&mut bytes));
    if read.map_err(|error| Failure::io(&shown, &error))? as u64 > MAX_TABLE_LEN {
        return Err(Failure::new(format_args!("{shown}: a table may have at most 1 MiB")));
    }
    // A `.tbl` file's texts are in whatever encoding it was saved in, which is most often Shift_JIS if it is not Unicode.
    let is_japanese =
        || Encoding::SHIFT_JIS.decode(&bytes).is_ok_and(|text| text.contains(|c| matches!(c, 'ぁ'..='ヿ')));
    let encoding = match Encoding::from_bom(&bytes) {
        Some((encoding, _)) => encoding,
        None if str::from_utf8(&bytes).is_ok() && !bytes.contains(&0) => Encoding::UTF_8,
        None if is_japanese() => Encoding::SHIFT_JIS,
        None => crate::analysis::detect::detect(&bytes).encoding(),
    };
    let table = encoding.decode_lossy(&bytes);
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    Encoding::from_table_file(&name, &table).map_err(|error| Failure::new(format_args!("{shown}: {error}")))
}
