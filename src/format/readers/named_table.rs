//! Lists the readers that `--for` can name, with the settings that make each one read a file correctly.

use super::Assumption::Configured;
use super::Reader;
use super::advice::Family::{Ansi, Mac, Oem, Unix, Utf8};
use super::advice::Remedies;
use super::named::NamedReader;
use super::named::OnMalformed::{Reject, Replace};
use super::table::*;
use crate::codec::encoding::Encoding;

const TABLES: &[&str] = &["csv", "tsv", "tab"];
const DATA_FILES: &[&str] = &["csv", "tsv", "tab", "txt", "json", "jsonl", "ndjson"];

const MYSQL_VERSIONS: &str = "MySQL 5.5 to 9 and MariaDB 10 to 11, in strict mode";
const POSTGRES_VERSIONS: &str = "9 to 17, with a UTF8 database";

// No kind of file is meant for these readers alone, so they matter only when they are named.
static PYTHON_OPEN: Reader = Reader::new("Python", NO_BOM, UTF_8_BY_DEFAULT);
static BROWSER: Reader =
    Reader::new("a browser", USUAL_BOMS, Configured(Encoding::WINDOWS_1252)).labels(&["<meta> tag"]);
static JAVA: Reader = Reader::new("Java", NO_BOM, UTF_8_BY_DEFAULT);
static VS_CODE: Reader = Reader::new("VS Code", USUAL_BOMS, UTF_8_BY_DEFAULT);
static GIT: Reader = Reader::new("git", UTF_8_BOM, UTF_8);

/// If a name has several entries, a file gets the one for its extension, or else the last.
///
/// Advice names the readers in this order, unless the kind of file or the encoding points to one of them.
pub(super) static NAMED_READERS: &[NamedReader] = &[
    NamedReader {
        remedies: Remedies {
            misreads_as: &[Ansi, Mac],
            handles: &["csv", "tsv", "tab"],
            is_general: false,
            to_read_utf8: "",
            to_read: "import it with Data > From Text/CSV and file origin {number}",
            to_write: "save as \"CSV UTF-8\"",
        },
        ..NamedReader::new("excel", &EXCEL, "2007 to 2021 on Windows, opening a CSV file directly")
    },
    NamedReader {
        stores_in_setting: true,
        also_opens: TABLES,
        on_malformed: Reject,
        remedies: Remedies {
            misreads_as: &[],
            handles: &[],
            is_general: false,
            to_read_utf8: "start the file with `SET NAMES utf8mb4;`",
            to_read: "start the file with `SET NAMES {mysql};`",
            to_write: "use `CHARACTER SET utf8mb4` for the column, and `SET NAMES utf8mb4`",
        },
        ..NamedReader::new("mysql", &MYSQL_SCRIPT, MYSQL_VERSIONS)
    },
    NamedReader {
        stores_in_setting: true,
        also_opens: TABLES,
        on_malformed: Reject,
        remedies: Remedies {
            misreads_as: &[Ansi, Unix],
            handles: &["sql", "csv", "tsv", "json", "php"],
            is_general: true,
            to_read_utf8: "connect with `SET NAMES utf8mb4`, and give LOAD DATA `CHARACTER SET utf8mb4`",
            to_read: "connect with `SET NAMES {mysql}`, and give LOAD DATA `CHARACTER SET {mysql}`",
            to_write: "use `CHARACTER SET utf8mb4` for the column, and `SET NAMES utf8mb4`",
        },
        ..NamedReader::new("mysql", &MYSQL, MYSQL_VERSIONS)
    },
    NamedReader {
        on_malformed: Reject,
        remedies: Remedies {
            misreads_as: &[],
            handles: &[],
            is_general: false,
            to_read_utf8: "remove the coding comment",
            to_read: "start the file with `# coding: {python}`",
            to_write: "",
        },
        ..NamedReader::new("python", &PYTHON_SOURCE, "3.0 to 3.14, running a source file")
    },
    NamedReader {
        also_opens: DATA_FILES,
        on_malformed: Reject,
        remedies: Remedies {
            misreads_as: &[Ansi, Unix, Utf8],
            handles: &["json", "jsonl", "ndjson", "ipynb", "yaml", "yml"],
            is_general: true,
            to_read_utf8: "",
            to_read: "pass `encoding=\"{python}\"` to open()",
            to_write: "pass `encoding=\"utf-8\"` to open() when writing",
        },
        ..NamedReader::new("python", &PYTHON_OPEN, "3.0 to 3.14, in open() without an encoding")
    },
    NamedReader {
        remedies: Remedies {
            misreads_as: &[Oem],
            handles: &["bat", "cmd", "log", "out"],
            is_general: true,
            to_read_utf8: "",
            to_read: "run `chcp {number}` first",
            to_write: "run `chcp 65001` first",
        },
        ..NamedReader::new("cmd", &CMD, "Windows 7 to 11")
    },
    NamedReader {
        remedies: Remedies {
            misreads_as: &[Oem, Ansi],
            handles: &["ps1", "psm1", "psd1", "log", "out"],
            is_general: true,
            to_read_utf8: "save scripts with a BOM, use `Get-Content -Encoding UTF8`, and set \
                `[Console]::OutputEncoding = [Text.Encoding]::UTF8`",
            to_read: "read with `[IO.File]::ReadAllText($path, [Text.Encoding]::GetEncoding({number}))`",
            to_write: "pass `-Encoding UTF8` to Set-Content and Export-Csv",
        },
        ..NamedReader::new("powershell5", &POWERSHELL, "2.0 to 5.1")
    },
    NamedReader {
        guesses: true,
        also_opens: &["html", "htm"],
        remedies: Remedies {
            misreads_as: &[Ansi, Unix, Utf8],
            handles: &["html", "htm", "php", "jsp"],
            is_general: false,
            to_read_utf8: "",
            to_read: "add `<meta charset=\"{name}\">`, or send that charset in the Content-Type header",
            to_write: "",
        },
        ..NamedReader::new("browser", &BROWSER, "the HTML standard, if the server names no charset")
    },
    NamedReader {
        also_opens: TABLES,
        on_malformed: Reject,
        remedies: Remedies {
            misreads_as: &[],
            handles: &[],
            is_general: false,
            to_read_utf8: "",
            to_read: "start the file with `SET client_encoding = '{postgres}';`",
            to_write: "",
        },
        ..NamedReader::new("postgres", &POSTGRES_SCRIPT, POSTGRES_VERSIONS)
    },
    NamedReader {
        also_opens: TABLES,
        on_malformed: Reject,
        remedies: Remedies {
            misreads_as: &[Ansi, Unix],
            handles: &["sql"],
            is_general: false,
            to_read_utf8: "",
            to_read: "run `SET client_encoding = '{postgres}'`, or give COPY the option `ENCODING '{postgres}'`",
            to_write: "",
        },
        ..NamedReader::new("postgres", &POSTGRES, POSTGRES_VERSIONS)
    },
    NamedReader {
        on_malformed: Reject,
        remedies: Remedies {
            misreads_as: &[Ansi, Unix],
            handles: &["java"],
            is_general: false,
            to_read_utf8: "",
            to_read: "compile with `javac -encoding {name}`",
            to_write: "",
        },
        ..NamedReader::new("java", &JAVAC, "18 and later; for 17 and earlier, name the system's encoding")
    },
    NamedReader {
        remedies: Remedies {
            misreads_as: &[Ansi, Unix],
            handles: &["properties"],
            is_general: false,
            to_read_utf8: "",
            to_read: "pass `new InputStreamReader(stream, \"{name}\")` to load()",
            to_write: "",
        },
        ..NamedReader::new("java", &JAVA_PROPERTIES, "all, loading from an InputStream")
    },
    NamedReader {
        also_opens: DATA_FILES,
        on_malformed: Replace,
        remedies: Remedies {
            misreads_as: &[Ansi, Unix, Utf8],
            handles: &["xml", "jsp"],
            is_general: true,
            to_read_utf8: "",
            to_read: "pass `Charset.forName(\"{name}\")` to the reader, or run with `-Dfile.encoding={name}`",
            to_write: "pass `StandardCharsets.UTF_8` to the writer",
        },
        ..NamedReader::new("java", &JAVA, "18 and later; for 17 and earlier, name the system's encoding")
    },
    NamedReader {
        remedies: Remedies {
            misreads_as: &[Ansi],
            handles: &["c", "cc", "cpp", "cxx", "h", "hh", "hpp", "hxx"],
            is_general: false,
            to_read_utf8: "compile with `/utf-8`",
            to_read: "compile with `/source-charset:.{number}`",
            to_write: "",
        },
        ..NamedReader::new("msvc", &MSVC, "Visual Studio 2015 Update 2 to 2022")
    },
    NamedReader {
        on_malformed: Replace,
        remedies: Remedies {
            misreads_as: &[Utf8, Ansi, Unix],
            handles: &[
                "c", "cc", "cpp", "h", "hpp", "cs", "java", "js", "ts", "py", "php", "pas", "bas", "vb", "md", "tex",
            ],
            is_general: true,
            to_read_utf8: "",
            to_read: "set `\"files.encoding\": \"{vscode}\"` before opening the file",
            to_write: "",
        },
        ..NamedReader::new("vscode", &VS_CODE, "1.x with default settings")
    },
    NamedReader {
        follows_git_attributes: true,
        on_malformed: Replace,
        remedies: Remedies {
            misreads_as: &[],
            handles: &[],
            is_general: false,
            to_read_utf8: "remove its working-tree-encoding from .gitattributes",
            to_read: "give it `working-tree-encoding={git}` in .gitattributes",
            to_write: "",
        },
        ..NamedReader::new("git", &GIT, "2.18 and later, showing a diff on a UTF-8 terminal")
    },
];
