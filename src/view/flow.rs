//! Short lines arranged into rows.

use super::{Line, Role, width_of};

/// `items` side by side with `gap` between them, on as many lines as they need.
pub(crate) fn flowed(items: impl IntoIterator<Item = Line>, gap: &str, width: usize) -> Vec<Line> {
    items.into_iter().fold(Vec::new(), |mut lines: Vec<Line>, item| {
        match lines.last_mut() {
            Some(line) if line.width() + width_of(gap) + item.width() <= width => {
                line.push(gap, Role::Faint);
                line.append(item);
            }
            _ => lines.push(item),
        }
        lines
    })
}

/// `lines` after a column of `label_width`, which has `label` in its first row.
pub(crate) fn labelled(
    label: &str,
    label_width: usize,
    lines: impl IntoIterator<Item = Line>,
) -> impl Iterator<Item = Line> {
    let labels = std::iter::once(label).chain(std::iter::repeat(""));
    labels.zip(lines).map(move |(label, line)| Line::of(format!("{label:label_width$}"), Role::Faint).followed_by(line))
}
