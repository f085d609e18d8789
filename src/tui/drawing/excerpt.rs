//! The line around a problem, as it is and as a repair would make it.

use super::highlights::MarkedRange;
use crate::analysis::findings::Finding;
use crate::codec::encoding::Unit;
use crate::tui::inspector::Inspector;
use crate::view::{Line, Marks, NoHighlights, Role, text_view};

/// Bytes that are read on each side of the finding, and of the finding itself.
const CONTEXT: u64 = 256;
const MAX_SHOWN: u64 = 2 << 10;

/// The line of `finding` as it is, and with `new` in its place. At most `lead` columns of it come before the finding.
pub(crate) fn before_and_after(app: &Inspector, finding: &Finding, new: Option<&str>, lead: usize) -> [Line; 2] {
    let span = finding.span();
    let encoding = app.document.encoding();
    let window = app.text().window(span.start.saturating_sub(CONTEXT)..span.end.min(span.start + MAX_SHOWN) + CONTEXT);
    let units = window.map(|window| window.units).unwrap_or_default();
    let (before, rest) = units.split_at(units.partition_point(|unit| unit.end() <= span.start));
    let (own, after) = rest.split_at(rest.partition_point(|unit| unit.offset < span.end));
    let before = before.rsplit(Unit::is_line_break).next().unwrap_or_default();
    let after = after.split(Unit::is_line_break).next().filter(|_| !own.last().is_some_and(Unit::is_line_break));
    let shown = |units: &[Unit]| text_view::run(encoding, units, app.format(), &NoHighlights).without_click_target();
    let mut starts = (before.len().saturating_sub(lead)..=before.len()).map(|first| (first, shown(&before[first..])));
    let (first, start) = starts.find(|(_, start)| start.width() <= lead).unwrap_or_default();
    let ellipsis = Line::of(if first > 0 { "…" } else { "" }, Role::Faint);
    let after = after.unwrap_or_default();
    let mut damage = MarkedRange::new(own.first().map_or(0, |unit| unit.offset)..own.last().map_or(0, Unit::end));
    damage.add_finding(finding, own);
    let now = [start, text_view::run(encoding, own, app.format(), &damage).without_click_target(), shown(after)];
    let then = new.map(|new| {
        let new = Line::of(&new[..new.floor_char_boundary(MAX_SHOWN as usize)], Role::Good.with(Marks::STRESS));
        [as_answered(app, &before[first..]), new, as_answered(app, after)]
    });
    let joined = |parts: [Line; 3]| parts.into_iter().fold(ellipsis.clone(), Line::followed_by);
    [joined(now), then.map(joined).unwrap_or_default()]
}

/// Draws `units`, with the repairs that the user has taken applied to them.
fn as_answered(app: &Inspector, mut units: &[Unit]) -> Line {
    let shown = |units: &[Unit]| {
        text_view::run(app.document.encoding(), units, app.format(), &NoHighlights).without_click_target()
    };
    let (Some(first), Some(last), answers) = (units.first(), units.last(), &app.document.answers) else {
        return Line::new();
    };
    let is_inside = |finding: &&Finding| finding.span().start >= first.offset && finding.span().end <= last.end();
    let mut near = Vec::from_iter(answers.given.iter().map(|(at, _)| &at.finding).filter(is_inside).cloned());
    if let Some(findings) = app.document.findings() {
        near.extend(findings.found().kept.iter().filter(is_inside).cloned());
    }
    near.sort_by_key(|finding| finding.span().start);
    let mut line = Line::new();
    for finding in near {
        let span = finding.span();
        let bytes = app.document.source().read(finding.span()).unwrap_or_default();
        let is_ahead = units.first().is_some_and(|next| next.offset <= span.start);
        if let Some(text) = answers.decisions.text(&finding, &bytes).filter(|_| is_ahead) {
            line = line
                .followed_by(shown(&units[..units.partition_point(|unit| unit.offset < span.start)]))
                .then(text, Role::Good);
            units = &units[units.partition_point(|unit| unit.offset < span.end)..];
        }
    }
    line.followed_by(shown(units))
}
