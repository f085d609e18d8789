//! What the selection or the whole input is made of, and its checksums.

use std::io;
use std::ops::Range;

use ratatui::layout::Rect;

use super::Pane;
use super::context::PaneContext;
use crate::codec::encoding::ByteClass;
use crate::codec::source::describe_io_error;
use crate::codec::text::CodePointCount;
use crate::codec::text::notation::{grouped, hex, size};
use crate::codec::unicode::{Facts, Repertoire};
use crate::tui::drawing::geometry::{PaneSize, RectExt};
use crate::tui::drawing::screen::Screen;
use crate::tui::inspector::Inspector;
use crate::tui::state::jobs::{Job, percent};
use crate::tui::state::scans::checksums::ByteDigest;
use crate::view::flow::{Hint, flowed, hints, labelled, rule};
use crate::view::{Line, Role};

const LABEL_WIDTH: usize = 11;

#[derive(Default)]
struct StatisticsPane {
    /// The generation of the document, and the range, that the checksums are for.
    subject: Option<(u64, Range<u64>)>,
    job: Option<Job<io::Result<ByteDigest>>>,
    digest: Option<io::Result<ByteDigest>>,
}

pub(crate) fn open(_: &mut PaneContext) -> Option<Box<dyn Pane>> {
    Some(Box::new(StatisticsPane::default()))
}

impl Pane for StatisticsPane {
    fn room(&self) -> PaneSize {
        PaneSize::UnderBytes(18)
    }

    fn refresh(&mut self, context: &mut PaneContext) {
        let range = context.selection().unwrap_or(0..context.document.len());
        let subject = Some((context.document.generation(), range.clone()));
        // The checksums of a growing input are finished before they are started again.
        if self.job.is_none() && self.subject != subject {
            let source = context.document.source().clone();
            self.job = Some(
                Job::spawn(&context.waker, move |progress| ByteDigest::of(&source, range, progress)).wait_briefly(),
            );
            self.subject = subject;
            self.digest = None;
        }
        if let Some(digest) = self.job.as_mut().and_then(Job::take) {
            self.digest = Some(digest);
            self.job = None;
        }
    }

    #[cfg(any(test, fuzzing))]
    fn is_waiting(&self, _: &Inspector) -> bool {
        self.job.is_some()
    }

    fn needs_statistics(&self) -> bool {
        true
    }

    fn hints(&self, _: &Inspector) -> Vec<Hint> {
        hints(&[("Esc", "close")])
    }

    fn draw(&self, app: &Inspector, area: Rect, screen: &mut Screen) {
        screen.put_items(area, self.lines(app, area.dimensions()));
    }
}

impl StatisticsPane {
    fn lines(&self, app: &Inspector, (width, height): (usize, usize)) -> Vec<Line> {
        let scans = &app.document.scans;
        let Some(survey) = scans.selection.as_ref().or(scans.statistics.as_ref()) else { return Vec::new() };
        let progress = survey.percent_done().map(|percent| format!("counting, {percent}%"));
        let title = Line::of(
            format!(
                "Statistics{}, read as {}",
                if scans.selection.is_some() { " of the selection" } else { "" },
                app.document.encoding()
            ),
            Role::Strong,
        );
        let is_binary = app.document.is_binary();
        let title = rule(title, Line::plain(progress.unwrap_or_default()), width);

        let four_lengths = survey.lengths(is_binary);
        let counted = survey.statistics();
        let figure = |name: &str, figure: String| Line::plain(format!("{name} ")).then(figure, Role::Strong);
        let counts =
            |counts: &[(&str, u64)]| counts.iter().map(|(name, count)| figure(name, grouped(*count))).collect();
        let tallies = |tallies: Vec<CodePointCount>, name: fn(Facts) -> String| {
            tallies.iter().map(|tally| figure(&name(tally.example), grouped(tally.count))).collect()
        };
        let lengths = &counted.lengths;
        let sizes =
            [("UTF-8", lengths.utf8_bytes), ("UTF-16", lengths.utf16_units * 2), ("UTF-32", lengths.code_points * 4)];
        let ascii = ("ASCII", lengths.code_points - counted.non_ascii - counted.malformed);
        let made_of = match is_binary {
            true => counts(&[("up to 7F", ascii.1), ("above 7F", counted.non_ascii)]),
            false => counts(&[ascii, ("other characters", counted.non_ascii), ("malformed", counted.malformed)]),
        };
        let rows: [(&str, Vec<Line>, usize); 6] = [
            ("length", four_lengths, 2),
            ("made of", made_of, 2),
            ("line ends", counts(&[("LF", counted.lf), ("CRLF", counted.crlf), ("CR", counted.cr)]), 2),
            ("size in", sizes.map(|(name, bytes)| figure(name, size(bytes))).to_vec(), 2),
            ("scripts", tallies(counted.scripts(), Facts::script_name), 4),
            ("blocks", tallies(counted.blocks(), Facts::block_name), height),
        ];
        let lines = rows.into_iter().take(if is_binary { 2 } else { usize::MAX }).flat_map(|(label, items, most)| {
            labelled(label, LABEL_WIDTH, flowed(items, " · ", width.saturating_sub(LABEL_WIDTH)).into_iter().take(most))
        });
        let digest = self.digest_lines(app, width);
        let lines = lines.take(height.saturating_sub(1 + digest.len()).max(2));
        std::iter::once(title).chain(lines).chain(digest).collect()
    }

    fn digest_lines(&self, app: &Inspector, width: usize) -> Vec<Line> {
        let digest = match &self.digest {
            Some(Ok(digest)) => digest,
            Some(Err(error)) => {
                return vec![Line::of(format!("No checksums: {}", describe_io_error(error)), Role::Error)];
            }
            None => {
                let len = self.subject.as_ref().map_or(0, |(_, range)| range.end - range.start);
                let done = percent(self.job.as_ref().map_or(0, Job::reached), len);
                return labelled("checksums", LABEL_WIDTH, [Line::of(format!("computing, {done}%"), Role::Faint)])
                    .collect();
            }
        };
        let digits = |bytes: &[u8]| Line::plain(hex(bytes).replace(' ', "").to_lowercase());
        let entropy = Line::of(format!("{:.2}", digest.entropy()), Role::Strong)
            .then(" bits a byte; compressed or encrypted data has nearly 8", Role::Faint);
        let room = width.saturating_sub(LABEL_WIDTH);
        let rows = [
            ("CRC-32", vec![digits(&digest.crc32.to_be_bytes())]),
            ("MD5", vec![digits(&digest.md5)]),
            ("SHA-256", digits(&digest.sha256).wrapped(room, 0)),
            ("entropy", vec![entropy]),
            ("bytes", histogram_lines(&digest.histogram, room, app.repertoire())),
        ];
        rows.into_iter().flat_map(|(label, lines)| labelled(label, LABEL_WIDTH, lines)).collect()
    }
}

/// A bar for each group of byte values, on a logarithmic scale so that rare values show, and an axis under it.
fn histogram_lines(histogram: &[u64; 256], width: usize, repertoire: Repertoire) -> Vec<Line> {
    let bar_count = [256, 128, 64, 32].into_iter().find(|count| *count <= width).unwrap_or(16);
    let group_len = 256 / bar_count;
    let counts = Vec::from_iter(histogram.chunks(group_len).map(|group| group.iter().sum::<u64>()));
    let most = counts.iter().copied().max().unwrap_or_default();
    let levels = Vec::from_iter(repertoire.pick(" ▁▂▃▄▅▆▇█", " .:-=+*#@").chars());
    let mut bars = Line::new();
    for (index, count) in counts.into_iter().enumerate() {
        let level = (8.0 * (count as f64).ln_1p() / (most.max(1) as f64).ln_1p()).ceil() as usize;
        let last_byte = (index * group_len + group_len - 1) as u8;
        bars.push(levels[level.min(8)].to_string(), Role::Class(ByteClass::of(last_byte)));
    }
    let axis =
        String::from_iter([0x00, 0x40, 0x80, 0xC0].map(|byte| format!("{:1$}", format!("{byte:02X}"), bar_count / 4)));
    vec![bars, Line::of(axis, Role::Faint)]
}
