//! The style of each look, on the screen and in printed output alike.

use std::io::{self, Write};

use anstyle::{Ansi256Color, AnsiColor, Color, Effects, Style};

use crate::encoding::ByteRole;
use crate::unicode::Repertoire;
use crate::view::{Line, Look, Marks, Role, asciified};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Theme {
    /// The terminal's own 16 colours, for dark and light backgrounds
    #[default]
    Terminal,
    /// 256 colours, for a dark background
    Dark,
    /// 256 colours, for a light background
    Light,
    /// Blues and oranges, with nothing that rests on red against green
    #[serde(alias = "colour-blind", alias = "colorblind")]
    #[value(alias = "colour-blind", alias = "colorblind")]
    ColorBlind,
    /// Bold, underline and reverse alone
    Mono,
}

/// The colours of one theme.
struct Palette {
    control: Color,
    lead: Color,
    continuation: Color,
    high: Color,
    low: Color,
    good: Color,
    warning: Color,
    error: Color,
    /// Behind text that is always black or white.
    notice: Color,
    selection: Color,
    /// The background of every second character. Without one they are fainter.
    tint: Option<Color>,
}

const BLACK: Color = Color::Ansi(AnsiColor::Black);
const WHITE: Color = Color::Ansi(AnsiColor::BrightWhite);

impl Palette {
    fn indexed(colors: [u8; 10], tint: Option<u8>) -> Self {
        let color = |index| Color::Ansi256(Ansi256Color(index));
        let [control, lead, continuation, high, low, good, warning, error, notice, selection] = colors.map(color);
        Self { control, lead, continuation, high, low, good, warning, error, notice, selection, tint: tint.map(color) }
    }

    fn terminal() -> Self {
        use AnsiColor::{Blue, BrightBlue, Cyan, Green, Magenta, Red, Yellow};
        let colors = [Green, Cyan, BrightBlue, Magenta, BrightBlue, Green, Magenta, Red, Yellow, Blue];
        let [control, lead, continuation, high, low, good, warning, error, notice, selection] = colors.map(Color::Ansi);
        Self { control, lead, continuation, high, low, good, warning, error, notice, selection, tint: None }
    }

    fn style(&self, Look { role, marks }: Look) -> Style {
        let ink = |color| Style::new().fg_color(Some(color));
        let block = |text, ground| ink(text).bg_color(Some(ground));
        let mut style = match role {
            Role::Plain | Role::Byte(ByteRole::Ascii) => Style::new(),
            Role::Byte(ByteRole::Control) | Role::StandIn => ink(self.control),
            Role::Byte(ByteRole::Lead) => ink(self.lead),
            Role::Byte(ByteRole::Continuation) => ink(self.continuation),
            Role::Byte(ByteRole::HighSurrogate) => ink(self.high).bold(),
            Role::Byte(ByteRole::LowSurrogate) => ink(self.low).bold(),
            Role::Byte(ByteRole::Bom) => block(BLACK, self.good),
            Role::Byte(ByteRole::Shift) => block(BLACK, self.lead),
            Role::Byte(ByteRole::Malformed) => block(WHITE, self.error).bold(),
            Role::Byte(ByteRole::Skipped) | Role::Faint => Style::new().dimmed(),
            Role::Marker => Style::new().bold().underline(),
            Role::Strong => Style::new().bold(),
            Role::Key => ink(self.continuation).bold(),
            Role::Bar => Style::new().invert(),
            Role::Good => ink(self.good),
            Role::Warning => ink(self.warning).bold(),
            Role::Error => ink(self.error).bold(),
        };
        let has_ground = style.get_bg_color().is_some();
        if marks.has(Marks::TINT) && !has_ground && !marks.has(Marks::CURRENT) {
            // Faint blue and faint red cannot be read on black.
            let is_dark = style.get_fg_color() == Some(self.continuation) || marks.has(Marks::ERROR);
            style = self.tint.map_or(if is_dark { style } else { style.dimmed() }, |tint| style.bg_color(Some(tint)));
        }
        if marks.has(Marks::ERROR) && !has_ground {
            style = style.fg_color(Some(self.error)).underline();
        } else if marks.has(Marks::WARNING) {
            style = style.underline();
        }
        if marks.has(Marks::EDITED) {
            style = style.italic().bold().underline();
        }
        if marks.has(Marks::SELECTED) {
            style = block(WHITE, self.selection);
        } else if marks.has(Marks::MATCH) {
            style = block(BLACK, self.notice);
        }
        with_cursor(style, marks)
    }
}

fn with_cursor(style: Style, marks: Marks) -> Style {
    let lit = style.effects(style.get_effects().remove(Effects::DIMMED)).invert();
    match (marks.has(Marks::CURSOR), marks.has(Marks::CURRENT)) {
        // Many terminals brighten what is bold, which would turn a black ground grey.
        (true, _) if style.get_fg_color() == Some(BLACK) => lit.underline(),
        (true, _) => lit.bold().underline(),
        (_, true) => lit,
        _ => style,
    }
}

fn mono(Look { role, marks }: Look) -> Style {
    let plain = Style::new();
    let mut style = match role {
        Role::Plain | Role::Good | Role::Byte(ByteRole::Ascii | ByteRole::Continuation) => plain,
        Role::Byte(ByteRole::Control) | Role::StandIn => plain.italic(),
        Role::Byte(ByteRole::Lead) | Role::Strong | Role::Key | Role::Warning | Role::Error => plain.bold(),
        Role::Byte(ByteRole::HighSurrogate) | Role::Marker => plain.bold().underline(),
        Role::Byte(ByteRole::LowSurrogate) => plain.underline(),
        Role::Byte(ByteRole::Bom) => plain.bold().italic(),
        Role::Byte(ByteRole::Shift) => plain.italic().underline(),
        Role::Byte(ByteRole::Malformed) => plain.bold().invert(),
        Role::Byte(ByteRole::Skipped) | Role::Faint => plain.dimmed(),
        Role::Bar => plain.invert(),
    };
    for (wanted, effects) in [
        (Marks::TINT, Effects::DIMMED),
        (Marks::ERROR | Marks::WARNING, Effects::UNDERLINE),
        (Marks::EDITED, Effects::ITALIC | Effects::BOLD | Effects::UNDERLINE),
        (Marks::SELECTED | Marks::MATCH, Effects::INVERT),
    ] {
        style |= if marks.has(wanted) { effects } else { Effects::new() };
    }
    with_cursor(style, marks)
}

impl Theme {
    pub(crate) fn style(self, look: Look) -> Style {
        let palette = match self {
            Self::Mono => return mono(look),
            Self::Terminal => Palette::terminal(),
            Self::Dark => Palette::indexed([108, 80, 75, 213, 215, 114, 221, 203, 221, 25], Some(237)),
            Self::Light => Palette::indexed([28, 30, 26, 127, 166, 34, 130, 160, 222, 25], Some(254)),
            Self::ColorBlind => Palette::indexed([244, 32, 67, 169, 172, 38, 172, 166, 220, 25], None),
        };
        palette.style(look)
    }
}

/// Prints lines for a command, in colour or without.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Printer {
    /// `None` prints no escape sequences at all.
    pub theme: Option<Theme>,
    pub repertoire: Repertoire,
}

impl Printer {
    pub(crate) fn style(self, look: impl Into<Look>) -> Style {
        self.theme.map_or(Style::new(), |theme| theme.style(look.into()))
    }

    /// Writes `line` without trailing spaces, and a line end.
    pub(crate) fn print(self, out: &mut impl Write, line: &Line) -> io::Result<()> {
        let spans = line.spans();
        let inked = spans.iter().rposition(|span| !span.text.trim_end().is_empty()).map_or(0, |last| last + 1);
        let mut current = Style::new();
        for (index, span) in spans[..inked].iter().enumerate() {
            let text = if index + 1 == inked { span.text.trim_end() } else { &span.text };
            let style = self.style(span.look);
            if style != current {
                write!(out, "{current:#}{style}")?;
                current = style;
            }
            match self.repertoire {
                Repertoire::Unicode => out.write_all(text.as_bytes())?,
                Repertoire::Ascii => out.write_all(asciified(text).as_bytes())?,
            }
        }
        writeln!(out, "{current:#}")
    }
}
