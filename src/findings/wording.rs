//! Findings in words: a headline with the cause, and advice with its usual origin and whether it can be undone.

use std::borrow::Cow;

use super::Finding;
use super::cause::{Cause, EscapeStyle, Escapee, Slip, Target, Victim};
use crate::encoding::{Encoding, Fault, Group, Reason};
use crate::mojibake::{Damage, Doubt, Layer, Reading};
use crate::text::notation::{counted, grouped, hex};
use crate::unicode::{Facts, label, mention, safe, safe_excerpt};

/// How many characters of the text a message quotes.
const QUOTED: usize = 16;

fn quoted(text: &str) -> String {
    format!("“{}”", safe_excerpt(text, QUOTED))
}

/// `U+200B ZERO WIDTH SPACE`.
fn named(char: char) -> String {
    format!("U+{:04X} {}", u32::from(char), label(char.into()))
}

fn script(char: char) -> String {
    Facts(char.into()).script_name()
}

fn family(encoding: Encoding) -> String {
    match encoding.group() {
        Group::Ebcdic | Group::Dos => format!("{encoding} ({})", encoding.group().name()),
        _ => encoding.to_string(),
    }
}

impl Finding {
    fn first(&self) -> char {
        self.text().chars().next().unwrap_or_default()
    }

    /// What is said of the first character, and how many follow it.
    fn and_more(&self, first: String) -> String {
        if self.length > 1 { format!("{first} and {} more", grouped(self.length as u64 - 1)) } else { first }
    }

    /// The cause in a few words, without a full stop. It is safe to print.
    pub(crate) fn headline(&self) -> String {
        let (first, remedy) = (self.first(), self.remedy().unwrap_or_default());
        match &self.spot.cause {
            Cause::Malformed { fault, encoding, bytes, really } => {
                let more = if self.span().end - self.span().start > bytes.len() as u64 { " …" } else { "" };
                let cause =
                    really.as_ref().map_or_else(|| fault.to_string(), |it| format!("probably {}", family(it.encoding)));
                format!("{}{more} is not {encoding}: {cause}", hex(bytes))
            }
            Cause::CesuPair => format!("{} is written as two surrogates (CESU-8)", mention(first)),
            Cause::JavaNul => "C0 80 is an overlong NUL, as in Java's modified UTF-8".into(),
            Cause::Mojibake(Damage { readings, doubt, .. }) => {
                format!("{}{}", if *doubt == Some(Doubt::MaybeSound) { "perhaps " } else { "" }, readings[0].chain)
            }
            Cause::Region { encoding, host, host_is_certain } => {
                let part = if encoding.code_unit_len() > 1 || host.code_unit_len() > 1 { "part" } else { "line" };
                let rest = if *host_is_certain { "the rest is" } else { "the file was taken for" };
                format!("this {part} is {encoding}, but {rest} {host}")
            }
            Cause::Misaligned { slip, encoding } => match slip {
                Slip::AddedReturn => format!("a lone 0D shifts the {encoding} by a byte"),
                Slip::Added(byte) => format!("an added byte {byte:02X} shifts the {encoding} after it"),
                Slip::Dropped | Slip::Destroyed => format!("a dropped byte shifts the {encoding} after it"),
            },
            Cause::Declaration { declared, actual } => {
                format!("declares {}, but the bytes are {actual}", safe_excerpt(declared, 40))
            }
            Cause::DistantDeclaration { declared } => {
                format!("this is UTF-8, but the file declares {}", safe_excerpt(declared, 40))
            }
            Cause::StrayBom => "U+FEFF, a byte order mark, after the start".into(),
            Cause::Replaced => {
                format!("{} (U+FFFD) in the file", counted(self.length as u64, "replacement character"))
            }
            Cause::Holes(count) => format!("the wrong decoding destroyed text in {}", counted(*count as u64, "place")),
            Cause::ReplacedTwice => "锟斤拷 is U+FFFD in UTF-8, read as GBK".into(),
            Cause::QuestionMarks => "question marks where letters should be".into(),
            Cause::Unencodable(Target::Utf8mb3) => format!("utf8mb3 cannot hold {}", self.and_more(mention(first))),
            Cause::Unencodable(Target::Encoding(target)) => {
                format!("{target} cannot hold {}", self.and_more(mention(first)))
            }
            Cause::NotUtf8(encoding) => format!("the text is {}, not UTF-8", family(*encoding)),
            Cause::Bom(Victim::Shebang) => "a UTF-8 BOM hides the #! line".into(),
            Cause::Bom(_) => "the text starts with a UTF-8 BOM (EF BB BF)".into(),
            Cause::Invisible => match self.tagged_text() {
                Some(hidden) => format!("tag characters from U+{:04X} hide {}", u32::from(first), quoted(&hidden)),
                None => self.and_more(named(first)),
            },
            Cause::Bidi { is_closed } => format!("{}{}", named(first), if *is_closed { "" } else { ", never closed" }),
            Cause::OddSpace { .. } | Cause::Control => self.and_more(named(first)),
            Cause::Confusable { intruder, twin } => {
                format!("{} {} for {} {twin}", script(*intruder), mention(*intruder), script(*twin))
            }
            Cause::NotNfc => format!("{} is not in NFC", quoted(self.text())),
            Cause::Escaped { content: Escapee::LoneSurrogate(half), .. } => {
                format!("an escape of the lone {} surrogate {half:04X}", if *half < 0xDC00 { "high" } else { "low" })
            }
            Cause::Escaped { style, .. } => format!("{} for {}", style.name(), quoted(remedy)),
            Cause::TerminalCodes => "U+001B ESCAPE starts an ANSI terminal code".into(),
            Cause::WideText(encoding) => format!("NULs between characters: probably {encoding}"),
            Cause::LineEnding { found, usual: "" } => format!("{found} breaks the line for some programs only"),
            Cause::LineEnding { found, usual } => format!("{found} here, but the first line ends in {usual}"),
            Cause::AsciiTrail { bytes, encoding } => {
                format!(
                    "{} is {} in {encoding}, and {:02X} is also {}",
                    safe(self.text()),
                    hex(bytes),
                    bytes[1],
                    char::from(bytes[1])
                )
            }
        }
    }

    /// The ASCII that tag characters spell.
    fn tagged_text(&self) -> Option<String> {
        let tags = self.text().chars().filter(|char| matches!(char, '\u{E0020}'..='\u{E007E}'));
        Some(tags.map(|tag| char::from(tag as u8)).collect::<String>()).filter(|hidden| !hidden.is_empty())
    }

    /// Whole sentences on where it comes from and what to do. They are safe to print.
    pub(crate) fn advice(&self) -> Cow<'static, str> {
        match &self.spot.cause {
            Cause::Malformed { fault, encoding, really: Some(really), .. } => format!(
                "As {encoding} it fails ({fault}), but as {0} it reads {1}. Nothing is lost yet: use `-e {0}`.",
                really.encoding,
                quoted(&really.text)
            )
            .into(),
            Cause::Malformed { fault, encoding, .. } => fault_advice(*fault, *encoding).into(),
            Cause::CesuPair => {
                "Typical of Java, Oracle's UTF8, and code that encodes UTF-16 units one by one. `fix` joins the pair."
                    .into()
            }
            Cause::JavaNul => "Typical of JNI and of DataOutput.writeUTF. `fix` writes a plain NUL.".into(),
            Cause::Mojibake(damage) => mojibake_advice(self.text(), damage).into(),
            Cause::Region { encoding, host, host_is_certain } => {
                let origin = match (encoding.code_unit_len(), host.code_unit_len()) {
                    (2.., 1) => "Typical of `>>` in Windows PowerShell, which appends UTF-16",
                    (1, 2..) => "Typical of `>>` in cmd or a Unix shell on a file that PowerShell made",
                    _ if *host_is_certain => "Typical of joined files, or of two programs that write to one",
                    _ => "The BOM, or the sample that told the encoding, was misleading",
                };
                format!("{origin}. `fix` converts it and leaves the rest.").into()
            }
            Cause::Misaligned { slip, .. } => match slip {
                Slip::AddedReturn => {
                    "Typical of an LF to CRLF conversion by Git, FTP or a text-mode write. `fix` deletes the byte."
                }
                Slip::Added(0) => "A tool added a NUL, or dropped the other byte of a character here. `fix` deletes it.",
Slip::Added(_) => "Typical of a tool that edits or joins UTF-16 as 8-bit text. `fix` deletes it.",
                Slip::Dropped => "Typical of a tool that strips, splits or joins bytes. `fix` realigns the text.",
                Slip::Destroyed => "One character is lost. `fix` marks it with U+FFFD and realigns the rest.",
            }
            .into(),
            Cause::Declaration { .. } => {
                "Typical of a file saved in another encoding with its old label. A parser that believes it will fail \
                 or garble the text. `fix` writes UTF-8 and declares that."
                    .into()
            }
            Cause::DistantDeclaration { .. } => {
                "A parser that believes the declaration will garble it. `fix` declares UTF-8.".into()
            }
            Cause::StrayBom => {
                "Typical of joined or included files. It cannot be seen, but is now part of the text. `fix` removes it."
                    .into()
            }
            Cause::Replaced | Cause::ReplacedTwice => {
                "An earlier program threw away bytes that it could not decode. No encoding brings them back: fetch the \
                 source again."
                    .into()
            }
            Cause::Holes(_) => "`fix` restores what survives and marks each hole with U+FFFD. For the rest, fetch the \
                                source again."
                .into(),
            Cause::QuestionMarks => {
                "They are real 3F bytes, typical of an encoder or a database column that lacked the characters. They \
                 cannot be recovered."
                    .into()
            }
            Cause::Unencodable(Target::Utf8mb3) => {
                "It takes four bytes, and MySQL's utf8 (utf8mb3) stores at most three. Use utf8mb4.".into()
            }
            Cause::Unencodable(_) => "Converting would fail here, or write a question mark.".into(),
            Cause::NotUtf8(_) => "It is sound, but programs that expect UTF-8 will fail or garble it. `fix` converts it.".into(),
            Cause::Bom(victim) => format!("{} `fix --also bom` removes it.", victim.harm()).into(),
            Cause::Invisible => {
                "It cannot be seen, yet it breaks searches, comparisons and names. Typical of text pasted from a web \
                 page or a PDF. `fix --also invisible` removes it."
                    .into()
            }
            Cause::Bidi { .. } => {
                "It can make text show in another order than programs read it. Typical of pasted paths and phone \
                 numbers, and of disguised code. `fix --also bidi` removes it."
                    .into()
            }
            Cause::OddSpace { indents } => {
                let harm = if *indents { "is no indentation to a parser" } else { "is none to a parser or a search" };
                format!(
                    "It looks like a space but {harm}. Typical of text pasted from a web page or a word processor. \
                     `fix --also odd-space` makes it a plain one."
                )
                .into()
            }
            Cause::Confusable { .. } => format!(
                "The word {} mixes scripts, so it matches nothing. Typical of a switched keyboard layout, or of \
                 spoofing. `fix --also confusable` replaces the look-alike.",
                quoted(self.text())
            )
            .into(),
            Cause::NotNfc => format!(
                "It has {} where NFC has {}: they look the same and compare unequal. Typical of file names from macOS \
                 (NFD). `fix --also not-nfc` composes it.",
                code_points(self.text()),
                code_points(self.remedy().unwrap_or_default()),
            )
            .into(),
            Cause::Escaped { style, content } => escape_advice(*style, *content).into(),
            Cause::Control => control_advice(self.first()).into(),
            Cause::TerminalCodes => "Typical of coloured output that was saved to a file. `fix` leaves it.".into(),
            Cause::WideText(encoding) => format!("The U+0000 are halves of its code units. Typical of `>` in Windows PowerShell. Use `-e {encoding}`.").into(),
            Cause::LineEnding { usual: "", .. } => {
                "Editors, JavaScript and Python's splitlines disagree on it. Typical of pasted text. `fix` leaves it.".into()
            }
            Cause::LineEnding { .. } => {
                "Typical of a file edited or appended to on two systems. `fix` leaves line ends; dos2unix evens them out."
                    .into()
            }
            Cause::AsciiTrail { bytes, .. } => format!(
                "A parser that goes byte by byte takes it for {}. `fix` converts to UTF-8, which has no such bytes.",
                if bytes[1] == b'|' { "a separator or a pipe" } else { "a backslash, and escapes what follows" }
            )
            .into(),
        }
    }

    /// Findings of one kind with the same topic are repeats of each other.
    pub(crate) fn topic(&self) -> Cow<'static, str> {
        match &self.spot.cause {
            Cause::Malformed { really: Some(really), .. } => really.encoding.name().into(),
            Cause::Region { encoding, .. } => encoding.name().into(),
            Cause::Malformed { fault, .. } => fault.reason().code().into(),
            Cause::CesuPair => "CESU-8".into(),
            Cause::JavaNul => "C0 80".into(),
            Cause::Mojibake(damage) if damage.is_sure() => damage.best().chain.plain().to_string().into(),
            Cause::Mojibake(_) => "doubtful".into(),
            Cause::QuestionMarks => "question marks".into(),
            Cause::Invisible | Cause::OddSpace { .. } | Cause::Control | Cause::TerminalCodes => {
                format!("U+{:04X}", u32::from(self.first())).into()
            }
            Cause::Escaped { content: Escapee::LoneSurrogate(_), .. } => "lone surrogates".into(),
            Cause::Escaped { style, .. } => style.name().into(),
            _ => "".into(),
        }
    }
}

fn code_points(text: &str) -> String {
    const SHOWN: usize = 4;
    let shown = text.chars().take(SHOWN).map(|char| format!("U+{:04X}", u32::from(char)));
    shown.chain(text.chars().nth(SHOWN).map(|_| "…".into())).collect::<Vec<_>>().join(" ")
}

fn fault_advice(fault: Fault, encoding: Encoding) -> String {
    let origin = match fault.reason() {
        Reason::Truncated | Reason::PartialUnit => "Typical of text truncated at a byte limit",
        Reason::StrayContinuation => "Typical of text split inside a character, or of a byte in another encoding",
        Reason::Overlong => "No sound encoder writes this; overlong forms are used to slip past filters",
        Reason::ObsoleteLength | Reason::OutOfRange => {
            "No sound encoder writes this; typical of damaged or binary data"
        }
        Reason::EncodedSurrogate if encoding.code_unit_len() == 4 => "Typical of UTF-16 widened one unit at a time",
        Reason::EncodedSurrogate if encoding.code_unit_len() > 1 => "UCS-2 has no pairs; try UTF-16",
        Reason::EncodedSurrogate => {
            "It is half of a UTF-16 pair (WTF-8), typical of a string cut at a UTF-16 index or of Python's \
             surrogateescape"
        }
        Reason::LoneHighSurrogate | Reason::LoneLowSurrogate => "Typical of a string cut between the halves of a pair",
        _ => "Typical of a wrong encoding, or of binary data in the text",
    };
    format!("{origin}. It cannot be undone: `fix` writes U+FFFD.")
}

/// Where a chain usually comes from.
fn mojibake_origin(Layer { written, read, .. }: Layer) -> &'static str {
    match read.group() {
        _ if written == Encoding::ISO_2022_JP => "a mail gateway or a filter that strips controls",
        _ if written.code_unit_len() > 1 => "UTF-16 that lost its BOM",
        Group::Dos => "a Windows console, or of names in a ZIP file",
        Group::Mac => "Excel or an older program on a Mac",
        _ if written.is_unicode() => {
            "Excel opening a CSV without a BOM, or of a database connection in the wrong charset"
        }
        _ => "a file opened on a system set up for another language",
    }
}

/// The first run of damaged characters on which the last two of `texts` differ, as each has it. If the damage took in
/// ASCII too, that is a word, or failing that everything.
fn first_difference<const N: usize>(texts: [&str; N]) -> [&str; N] {
    let between = |is_break: fn(char) -> bool| {
        texts.iter().all(|text| text.matches(is_break).eq(texts[0].matches(is_break))).then_some(())?;
        let mut parts = texts.map(|text| text.split(is_break));
        let rows = std::iter::repeat_with(|| parts.each_mut().map(Iterator::next));
        let row = rows.take_while(|row| row[0].is_some()).find(|row| row[N - 2] != row[N - 1])?;
        Some(row.map(Option::unwrap_or_default))
    };
    between(|char| char.is_ascii()).or_else(|| between(|char| matches!(char, ' ' | ',' | ';' | '\t'))).unwrap_or(texts)
}

fn mojibake_advice(damaged: &str, damage: &Damage) -> String {
    let Reading { text, chain, .. } = damage.best();
    let [old, new] = first_difference([damaged, text]);
    let (old, new) = (quoted(old), if new.starts_with('\u{FEFF}') { "a BOM, U+FEFF,".into() } else { quoted(new) });
    match (damage.doubt, damage.readings.get(1)) {
        (None, _) if chain.has_more => format!(
            "{old} was decoded wrongly and saved again, over and over. Typical of a program that misreads its own \
             files. `fix` undoes one layer after another."
        ),
        (None, _) => format!(
            "{old} was {new} until it was decoded wrongly and saved again. Typical of {}. `fix` undoes {}.",
            chain.layers().last().copied().map(mojibake_origin).unwrap_or_default(),
            if damage.best().holes().next().is_some() { "what it can" } else { "it" },
        ),
        (Some(Doubt::CloseReadings), Some(second)) => {
            let [old, one, other] = first_difference([damaged, text, &second.text]).map(quoted);
            let chain = second.chain;
            format!("{old} was either {one} or {other} ({chain}). `fix` leaves it; choose with `f` in the inspector.")
        }
        (Some(Doubt::TooDeep), _) => format!("{old} has more layers than can be undone, so `fix` leaves it."),
        _ => format!(
            "{old} may have been {}, or may be meant. `fix` leaves it; choose with `f` in the inspector.",
            new.trim_end_matches(',')
        ),
    }
}

fn escape_advice(style: EscapeStyle, content: Escapee) -> String {
    let origin = match content {
        Escapee::LoneSurrogate(half @ 0xDC80..=0xDCFF) => {
            return format!(
                "It is no character: Python's surrogateescape writes it for the undecodable byte {:02X}, and a string \
                 cut inside a pair leaves one too. Strict parsers reject it.",
                half as u8
            );
        }
        Escapee::LoneSurrogate(_) => {
            return "It is half a character, typical of a string cut at a UTF-16 index. The other half is lost, and \
                    strict parsers reject it."
                .into();
        }
        Escapee::Mojibake(read) => format!("The escapes spell mojibake: UTF-8 read as {read}"),
        Escapee::Legacy(encoding) => format!("The bytes are {encoding}, not UTF-8"),
        Escapee::Text => style.origin().into(),
    };
    format!("{origin}. `fix --also escaped` puts the text in their place.")
}

fn control_advice(control: char) -> &'static str {
    match control {
        '\0' => {
            "C strings end at it, PostgreSQL rejects it, and Git and grep call the file binary. Typical of padding, \
                 or of a crash during a write. `fix` leaves it."
        }
        '\x1A' => {
            "DOS ends a file with it, and some converters write it for a character that they lack. `fix` leaves it."
        }
        '\u{80}'.. => "A C1 control is rarely meant. Typical of windows-1252 read as ISO-8859-1. `fix` leaves it.",
        _ => "It cannot be seen; XML rejects it and JSON needs it escaped. `fix` leaves it.",
    }
}

impl Victim {
    fn harm(self) -> &'static str {
        match self {
            Self::Shebang => "The kernel sees no shebang, so the script does not start.",
            Self::Json => "JSON forbids it, and many parsers fail at the first character.",
            Self::Php => "PHP sends it as output, before any header can be set.",
            Self::Markup => "It comes before the first tag or DOCTYPE, where some parsers allow nothing.",
            Self::Header => "Most CSV readers make it part of the first column's name. Typical of Excel.",
            Self::Nothing => "The file looks empty but is not.",
            Self::Unknown => "Many programs take it for part of the first line. Typical of Notepad and PowerShell.",
        }
    }
}

impl EscapeStyle {
    fn name(self) -> &'static str {
        match self {
            Self::Percent => "percent-encoding",
            Self::PercentTwice => "double percent-encoding",
            Self::QuotedPrintable => "quoted-printable",
            Self::EncodedWord => "a MIME encoded word",
            Self::CodePoint => "\\u escapes",
            Self::Reference => "HTML references",
            Self::Bytes => "byte escapes",
            Self::BytesLiteral => "a Python bytes literal",
        }
    }

    fn origin(self) -> &'static str {
        match self {
            Self::Percent => "Typical of a URL or a form field that was not decoded",
            Self::PercentTwice => "Typical of a URL that was encoded again",
            Self::QuotedPrintable | Self::EncodedWord => "Typical of mail or a vCard that was not decoded",
            Self::CodePoint => "Typical of JSON written with ensure_ascii, and of Java properties",
            Self::Reference => "Typical of text that was escaped for HTML or XML",
            Self::Bytes => "Typical of server logs, and of Git's core.quotePath",
            Self::BytesLiteral => "Typical of str() on bytes where decode() was meant",
        }
    }
}
