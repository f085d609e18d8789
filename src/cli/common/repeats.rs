//! Keeps a report short when a problem repeats.
//!
//! Findings are grouped by kind and topic. The first few of each group are shown, and the rest become one line with
//! their count.

use std::borrow::Cow;

use super::WIDTH;
use crate::analysis::findings::{Finding, Kind};
use crate::codec::text::notation::grouped;
use crate::view::{Line, Role};

/// How many findings of one kind and topic are shown.
const SHOWN: u64 = 3;
/// How many topics of one kind get their own group. Further ones share a group.
const MAX_TOPICS: usize = 4;

struct RepeatGroup {
    kind: Kind,
    /// It is `None` for the group of all further topics.
    topic: Option<Cow<'static, str>>,
    shown: u64,
    hidden: u64,
    /// The lines of the first and the last hidden finding.
    lines: (u64, u64),
}

#[derive(Default)]
pub(in crate::cli) struct Repeats {
    groups: Vec<RepeatGroup>,
}

impl Repeats {
    /// Counts a finding. Returns how many like it were shown before, or `None` if this one is not to be shown.
    pub(in crate::cli) fn admit(&mut self, finding: &Finding) -> Option<u64> {
        let kind = finding.kind();
        let topic = finding.topic();
        let holds = |group: &RepeatGroup| group.kind == kind && group.topic.as_ref().is_none_or(|own| *own == topic);
        let index = self.groups.iter().position(holds).unwrap_or_else(|| {
            let has_room = self.groups.iter().filter(|group| group.kind == kind).count() < MAX_TOPICS;
            self.groups.push(RepeatGroup {
                kind,
                topic: has_room.then_some(topic),
                shown: 0,
                hidden: 0,
                lines: (0, 0),
            });
            self.groups.len() - 1
        });
        let group = &mut self.groups[index];
        if group.shown < SHOWN {
            group.shown += 1;
            return Some(if group.topic.is_some() { group.shown - 1 } else { 0 });
        }
        group.lines = (if group.hidden == 0 { finding.line() } else { group.lines.0 }, finding.line());
        group.hidden += 1;
        None
    }

    /// Returns a line for each group with hidden findings:
    /// `… 1,204 more mojibake (UTF-8 read as windows-1252) on lines 7 to 2310`.
    pub(in crate::cli) fn hidden(&self) -> Vec<Line> {
        let groups = self.groups.iter().filter(|group| group.hidden > 0);
        groups.flat_map(|group| Line::of("… ", Role::Faint).then(group.rest(), Role::Plain).wrapped(WIDTH, 2)).collect()
    }
}

impl RepeatGroup {
    fn rest(&self) -> String {
        let topic = match self.topic.as_deref() {
            Some("") => String::new(),
            topic => format!(" ({})", topic.unwrap_or("others")),
        };
        let lines = match self.lines {
            (first, last) if first == last => format!("line {first}"),
            (first, last) => format!("lines {first} to {last}"),
        };
        format!("{} more {}{topic} on {lines}", grouped(self.hidden), self.kind)
    }
}
