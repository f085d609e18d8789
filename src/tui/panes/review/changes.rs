//! Every change that the review has taken so far, before and after.

use crate::analysis::findings::Finding;
use crate::analysis::repair::Decision;
use crate::codec::text::notation::{counted, grouped};
use crate::tui::drawing::excerpt::before_and_after;
use crate::tui::inspector::Inspector;
use crate::view::flow::rule;
use crate::view::{Line, Role};

pub(super) struct ChangeList {
    /// In the order of the input.
    taken: Vec<(Finding, String)>,
    /// Whether an answer such as "all alike" also takes findings that are not in memory.
    has_more: bool,
    /// The first one that is visible.
    pub top: usize,
}

impl ChangeList {
    pub(super) fn of(app: &Inspector) -> Self {
        let answers = &app.document.answers;
        let (mut findings, has_all) =
            app.document.findings().map(|it| it.found()).map_or((Vec::new(), true), |found| {
                (
                    Vec::from_iter(found.kept.iter().filter(|it| answers.decisions.cover(it)).cloned()),
                    found.has_all() && found.is_done,
                )
            });
        findings.extend(answers.given.iter().map(|(at, _)| at.finding.clone()));
        findings.sort_by_key(|finding| (finding.span().start, finding.span().end, finding.kind()));
        findings.dedup_by_key(|finding| (finding.span(), finding.kind()));
        let with_text = |finding: Finding| {
            let text = answers.decisions.text(&finding, &app.document.source().read(finding.span()).ok()?)?;
            Some((finding, text))
        };
        let has_rule =
            answers.given.iter().any(|(_, decision)| matches!(decision, Decision::TakeAlike(..) | Decision::TakeSure));
        Self { taken: findings.into_iter().filter_map(with_text).collect(), has_more: has_rule && !has_all, top: 0 }
    }

    /// Returns how many scroll positions there are in a pane of this `height`.
    pub(super) fn scroll_positions(&self, height: usize) -> usize {
        self.taken.len().saturating_sub(height.saturating_sub(1) / 2) + 1
    }

    pub(super) fn lines(&self, app: &Inspector, title: &str, (width, height): (usize, usize)) -> Vec<Line> {
        let converts = app.document.answers.converts();
        let count = format!(
            ": {}{}{}",
            counted(self.taken.len() as u64, "change"),
            if self.has_more { ", and more like them" } else { "" },
            if converts { "; all of the text becomes UTF-8" } else { "" }
        );
        let more =
            Line::of(if self.top + 1 < self.scroll_positions(height) { "more below ↓" } else { "" }, Role::Faint);
        let mut lines = vec![rule(Line::of(title, Role::Strong).then(count, Role::Plain), more, width)];
        let number_width = self.taken.last().map_or(0, |(last, _)| grouped(last.line()).len()) + "line ".len();
        for (finding, text) in self.taken.iter().skip(self.top).take(height / 2) {
            let [now, then] = before_and_after(app, finding, Some(text), width / 4);
            let number = Line::of(format!("line {}", grouped(finding.line())), Role::Faint).fitted(number_width);
            lines.push(number.then(" - ", Role::Error).followed_by(now));
            lines.push(Line::new().fitted(number_width).then(" + ", Role::Good).followed_by(then));
        }
        lines.extend(
            (self.taken.is_empty() && !converts).then(|| Line::plain("Nothing is taken, so the text stays as it is.")),
        );
        lines
    }
}
