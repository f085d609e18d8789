//! Lists the programs that read text files: which files each one reads, and which BOMs and labels it follows.

use super::Assumption::{AsciiCompatible, CodePage, Configured, Fixed};

use super::{Assumption, FileKinds, Reader};
use crate::codec::encoding::Encoding;

const ANSI: Assumption = CodePage(Encoding::WINDOWS_1252);
const OEM: Assumption = CodePage(Encoding::IBM437);
pub(super) const UTF_8: Assumption = Fixed(Encoding::UTF_8);
pub(super) const UTF_8_BY_DEFAULT: Assumption = Configured(Encoding::UTF_8);

pub(super) const NO_BOM: &[Encoding] = &[];
pub(super) const UTF_8_BOM: &[Encoding] = &[Encoding::UTF_8];
const UTF_16LE_BOM: &[Encoding] = &[Encoding::UTF_16LE];
const WINDOWS_BOMS: &[Encoding] = &[Encoding::UTF_8, Encoding::UTF_16LE];
pub(super) const USUAL_BOMS: &[Encoding] = &[Encoding::UTF_8, Encoding::UTF_16LE, Encoding::UTF_16BE];
const ALL_BOMS: &[Encoding] =
    &[Encoding::UTF_8, Encoding::UTF_16LE, Encoding::UTF_16BE, Encoding::UTF_32LE, Encoding::UTF_32BE];

/// The words that show a resource script or a message file of Windows.
const RESOURCE_KEYWORDS: &[&str] = &[
    "#include",
    "#define",
    "#pragma",
    "stringtable",
    "versioninfo",
    "dialogex",
    "menuitem",
    "pushbutton",
    "ltext",
    "rcdata",
    "messageid",
    "languagenames",
    "ACCELERATORS",
    "BITMAP",
    "DIALOG",
    "ICON",
    "LANGUAGE",
];

impl Reader {
    pub(super) const fn new(title: &'static str, boms: &'static [Encoding], assumption: Assumption) -> Self {
        let files = FileKinds { extensions: &[], names: &[], keywords: &[], openings: &[], needs_bom: false };
        Self { title, boms, assumption, labels: &[], files }
    }

    const fn extensions(mut self, extensions: &'static [&'static str]) -> Self {
        self.files.extensions = extensions;
        self
    }

    const fn file_names(mut self, names: &'static [&'static str]) -> Self {
        self.files.names = names;
        self
    }

    const fn keywords(mut self, keywords: &'static [&'static str]) -> Self {
        self.files.keywords = keywords;
        self
    }

    const fn openings(mut self, openings: &'static [&'static str]) -> Self {
        self.files.openings = openings;
        self
    }

    const fn only_with_bom(mut self) -> Self {
        self.files.needs_bom = true;
        self
    }

    pub(super) const fn labels(self, labels: &'static [&'static str]) -> Self {
        Self { labels, ..self }
    }
}

pub(super) const MYSQL: Reader = Reader::new("MySQL", NO_BOM, UTF_8_BY_DEFAULT);
pub(super) const POSTGRES: Reader = Reader::new("PostgreSQL", NO_BOM, UTF_8_BY_DEFAULT);

// These readers can also be named on the command line. `named_table` has more about them.
pub(super) static EXCEL: Reader =
    Reader::new("Excel", WINDOWS_BOMS, ANSI).extensions(&["csv", "tsv", "tab"]).only_with_bom();
pub(super) static MYSQL_SCRIPT: Reader =
    Reader { boms: UTF_8_BOM, ..MYSQL }.extensions(&["sql"]).labels(&["SET NAMES statement"]);
pub(super) static PYTHON_SOURCE: Reader =
    Reader::new("Python", UTF_8_BOM, UTF_8).extensions(&["py", "pyw"]).labels(&["coding comment"]);
pub(super) static CMD: Reader =
    Reader::new("cmd.exe", NO_BOM, OEM).extensions(&["bat", "cmd", "btm"]).labels(&["chcp command"]);
pub(super) static POWERSHELL: Reader =
    Reader::new("Windows PowerShell", ALL_BOMS, ANSI).extensions(&["ps1", "psm1", "psd1"]);
pub(super) static POSTGRES_SCRIPT: Reader =
    Reader { boms: UTF_8_BOM, ..POSTGRES }.extensions(&["sql"]).labels(&["client_encoding"]);
pub(super) static JAVAC: Reader = Reader::new("Java's compiler", NO_BOM, UTF_8_BY_DEFAULT).extensions(&["java"]);
pub(super) static JAVA_PROPERTIES: Reader =
    Reader::new("Java's Properties class", NO_BOM, Fixed(Encoding::ISO_8859_1)).extensions(&["properties"]);
pub(super) static MSVC: Reader = Reader::new("Microsoft's C++ compiler", USUAL_BOMS, ANSI)
    .extensions(&["c", "cc", "cpp", "cxx", "h", "hh", "hpp", "hxx", "inl", "idl"])
    .only_with_bom();

/// The readers that protect a file when it is changed in place. The first one that would misread it is reported.
pub(super) static READERS: &[&Reader] = &[
    &EXCEL,
    &MYSQL_SCRIPT,
    &PYTHON_SOURCE,
    &CMD,
    &POWERSHELL,
    &POSTGRES_SCRIPT,
    &JAVAC,
    &JAVA_PROPERTIES,
    &MSVC,
    // Versions: Windows 2000 to 11.
    &Reader::new("the Registry Editor", UTF_16LE_BOM, ANSI)
        .extensions(&["reg"])
        .openings(&["Windows Registry Editor Version", "REGEDIT4"]),
    &Reader::new("the resource compiler", UTF_16LE_BOM, ANSI)
        .extensions(&["rc", "rc2", "dlg", "mc"])
        .keywords(RESOURCE_KEYWORDS),
    // Versions: 5.x.
    &Reader::new("Windows Script Host", UTF_16LE_BOM, ANSI).extensions(&["vbs"]),
    // Versions: Windows 2000 to 11.
    &Reader::new("Windows Setup", UTF_16LE_BOM, ANSI).extensions(&["inf", "adm", "url", "scf"]),
    &Reader::new("OLE DB", UTF_16LE_BOM, Fixed(Encoding::UTF_16LE)).extensions(&["udl"]),
    &Reader::new("the INI functions of Windows", UTF_16LE_BOM, ANSI).extensions(&["ini"]).only_with_bom(),
    // Versions: the ODBC version.
    &Reader::new("sqlcmd", WINDOWS_BOMS, ANSI).extensions(&["sql"]).only_with_bom(),
    // Versions: 6, and VBA.
    &Reader::new("Visual Basic", NO_BOM, ANSI)
        .extensions(&["bas", "frm", "vbp", "ctl", "vba"])
        .openings(&["VERSION 1.0 CLASS", "Attribute VB_Name"]),
    // Versions: 2009 and later.
    &Reader::new("Delphi", USUAL_BOMS, ANSI).extensions(&["pas", "dpr", "dpk", "dfm"]),
    // Versions: NSIS 3, and Inno Setup 5 to 6.2.
    &Reader::new("the installer compiler", UTF_8_BOM, ANSI).extensions(&["nsi", "nsh", "iss", "isl"]),
    // Versions: 1.1.
    &Reader::new("AutoHotkey", WINDOWS_BOMS, ANSI).extensions(&["ahk"]),
    // Versions: 1.3.
    &Reader::new("HTML Help Workshop", NO_BOM, ANSI).extensions(&["hhp", "hhc", "hhk"]),
    // Versions: 6.
    &Reader::new("Visual Studio", NO_BOM, ANSI).extensions(&["dsp", "dsw"]),
    // Versions: levels 1 to 3.
    &Reader::new("a PostScript interpreter", NO_BOM, ANSI)
        .extensions(&["ps", "eps", "pfa", "afm", "ppd"])
        .openings(&["%!PS", "%!Font"]),
    // Versions: RTF 1.x.
    &Reader::new("an RTF reader", NO_BOM, ANSI).extensions(&["rtf"]).openings(&["{\\rtf"]),
    // These expect UTF-8, so they stand in the way of a conversion to anything else.
    // Versions: XML 1.0 and 1.1.
    &Reader::new("an XML parser", ALL_BOMS, UTF_8)
        .extensions(&["xml", "svg", "xsl", "xslt", "xsd", "xhtml", "xaml", "resx", "plist", "rss", "xlf"])
        .openings(&["<?xml"])
        .labels(&["XML declaration"]),
    // Versions: RFC 8259.
    &Reader::new("a JSON parser", NO_BOM, UTF_8).extensions(&["json", "jsonl", "ndjson", "geojson", "ipynb"]),
    // Versions: YAML 1.1 and 1.2.
    &Reader::new("a YAML parser", USUAL_BOMS, UTF_8).extensions(&["yaml", "yml"]),
    // Versions: TOML 1.0.
    &Reader::new("a TOML parser", NO_BOM, UTF_8).extensions(&["toml"]),
    // Versions: 2.0 and later.
    &Reader::new("Ruby", UTF_8_BOM, UTF_8).extensions(&["rb"]).labels(&["coding comment"]),
    &Reader::new("its compiler", UTF_8_BOM, UTF_8).extensions(&["rs", "go", "swift", "kt", "dart"]),
    // These pass any bytes through, but a BOM or UTF-16 breaks them.
    // Versions: all Unix systems.
    &Reader::new("the system's program loader", NO_BOM, AsciiCompatible).openings(&["#!"]),
    // Versions: POSIX.
    &Reader::new("the shell", NO_BOM, AsciiCompatible).extensions(&["sh", "bash", "zsh"]),
    // Versions: POSIX.
    &Reader::new("make", NO_BOM, AsciiCompatible).extensions(&["mk"]).file_names(&[
        "makefile",
        "gnumakefile",
        "makefile.am",
        "makefile.in",
    ]),
    // Versions: 5 to 8.
    &Reader::new("PHP", NO_BOM, AsciiCompatible).extensions(&["php", "phtml"]),
    &Reader::new("gettext", NO_BOM, AsciiCompatible).extensions(&["po", "pot"]),
];
