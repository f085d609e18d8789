//! The map of Unicode at its three scales, and its search, as lines.

use super::{MapScale, NameSearch, ROW, UnicodeMap, used_blocks};
use crate::codec::encoding::Encoding;
use crate::codec::text::notation::{counted, grouped};
use crate::codec::unicode::{BlockRange, Closeness, Facts, Glyph, Plane, Repertoire, label};
use crate::tui::inspector::Inspector;
use crate::tui::state::scans::statistics::StatisticsJob;
use crate::view::flow::{filled, flowed, list, row_name, rule, shown_rows};
use crate::view::handout::{bytes_in, named};
use crate::view::{Line, Marks, Role};

/// `U+10FFF_` and a space.
const ROW_LABEL_WIDTH: usize = 9;
const SAMPLE_WIDTH: usize = 11;

type UsedBlocks = [(BlockRange, u64)];

pub(super) fn of(app: &Inspector, map: &UnicodeMap, (width, height): (usize, usize)) -> Vec<Line> {
    if let Some(search) = &map.search {
        return search_lines(search, (width, height));
    }
    let used = used_blocks(app);
    let reading = app
        .document
        .scans
        .statistics
        .as_ref()
        .and_then(StatisticsJob::percent_done)
        .map(|percent| format!(", {percent}% read"));
    let key = Line::of("●", Role::Strong).then(format!(" in this file{}", reading.unwrap_or_default()), Role::Faint);
    let (title, about) = match map.scale {
        MapScale::Planes => about_plane(map.plane(), &used, width),
        MapScale::Blocks => about_block(map.block(), &used),
        MapScale::Characters => about_character(app, map, &used, width),
    };
    let below = if map.scale == MapScale::Characters { 5 } else { 3 };
    let size = (width, height.saturating_sub(1 + if height > 7 { below } else { 0 }));
    let chosen = map.chosen_row();
    let blocks = map.plane().blocks();
    let rows = match map.scale {
        MapScale::Planes => {
            list(Plane::COUNT as usize, chosen, size, |index| plane_row(Plane(index as u32), &used, index == chosen))
        }
        MapScale::Blocks => {
            list(blocks.len(), chosen, size, |index| block_row(blocks[index], &used, index == chosen, width))
        }
        MapScale::Characters => grid(map, size),
    };
    let top = rule(trail(map), if map.scale == MapScale::Characters { Line::new() } else { key }, width);
    [vec![top], filled(rows, size.1), vec![rule(title, Line::new(), width)], about].concat()
}

/// `Unicode › plane 0 (BMP) › Latin Extended-A`, as far as the scale goes.
fn trail(map: &UnicodeMap) -> Line {
    let places = ["Unicode".to_owned(), map.plane().to_string(), map.block().name()];
    let (above, own) = places.split_at(map.scale as usize);
    let above: String = above.iter().map(|place| format!("{place} › ")).collect();
    Line::of(above, Role::Faint).then(&own[0], Role::Strong)
}

fn uses(used: &UsedBlocks, range: BlockRange) -> u64 {
    used.iter().filter(|(block, _)| (range.first..=range.last).contains(&block.first)).map(|(_, count)| count).sum()
}

fn mark(used: &UsedBlocks, range: BlockRange) -> Line {
    Line::of(if uses(used, range) > 0 { "● " } else { "  " }, Role::Strong)
}

fn use_in_words(used: &UsedBlocks, range: BlockRange) -> Line {
    match uses(used, range) {
        0 => Line::of("not used in this file", Role::Faint),
        count => Line::of(format!("● used {} in this file", counted(count, "time")), Role::Strong),
    }
}

/// Draws a plane with a strip of 16 cells. The shade of each shows how many of its 4,096 code points are assigned.
fn plane_row(plane: Plane, used: &UsedBlocks, is_chosen: bool) -> Line {
    const CELL: u32 = 4096;
    let (short, long) = plane.names().unwrap_or(("", "unused"));
    let range = plane.range();
    let number = Line::of(format!("{:2} {short:6}", plane.0), Role::Faint);
    let name = row_name(long, 36, is_chosen);
    let mut line = mark(used, range).followed_by(number).followed_by(name);
    for first in (range.first..range.last).step_by(CELL as usize) {
        let cell = BlockRange { first, last: first + CELL - 1 };
        let role = if uses(used, cell) > 0 { Role::Strong } else { Role::Faint };
        let shade = match cell.character_count() {
            0 => "·",
            count if count < CELL / 2 => "•",
            _ => "■",
        };
        line.push(shade, role);
    }
    let count = Some(range.character_count()).filter(|count| *count > 0).map(|count| grouped(count.into()));
    line.then(format!("{:>9}", count.unwrap_or_default()), Role::Plain)
}

fn about_plane(plane: Plane, used: &UsedBlocks, width: usize) -> (Line, Vec<Line>) {
    let purpose = match plane.0 {
        0 => "Nearly all everyday text: one unit in UTF-16, and up to 3 bytes in UTF-8.",
        1 => "Emoji, historic scripts, music and mathematics.",
        2 | 3 => "Rare and historic CJK ideographs.",
        14 => "Invisible tags and variation selectors.",
        15 | 16 => "Left to private agreement: Unicode will never assign characters here.",
        _ => "Reserved for the future.",
    };
    let range = plane.range();
    let mut lines = vec![summary(range, used)];
    lines.extend(Line::plain(purpose).wrapped(width, 0));
    (Line::of(format!("Plane {}", plane.0), Role::Strong), lines)
}

fn summary(range: BlockRange, used: &UsedBlocks) -> Line {
    let count = counted(range.character_count().into(), "character");
    Line::plain(format!("{range} · {count} · ")).followed_by(use_in_words(used, range))
}

fn block_row(block: BlockRange, used: &UsedBlocks, is_chosen: bool, width: usize) -> Line {
    let start = Line::of(format!("{:<7}", format!("{:04X}", block.first)), Role::Faint);
    let name = row_name(block.name(), width.saturating_sub(SAMPLE_WIDTH + 12).clamp(20, 50), is_chosen);
    let mut line = mark(used, block).followed_by(start).followed_by(name);
    line.push(" ", Role::Plain);
    line.followed_by(sample(block, SAMPLE_WIDTH))
}

/// Characters from all over `block`, in at most `width` columns.
fn sample(block: BlockRange, width: usize) -> Line {
    let stride = (block.character_count() as usize / (width / 2 + 1)).max(1);
    let glyphs = block.characters().skip(stride / 2).step_by(stride).map(|char| Glyph::of(char, Repertoire::Unicode));
    let drawn = glyphs.filter(|glyph| !glyph.stands_in).map(|glyph| Line::plain(glyph.to_string()));
    flowed(drawn, " ", width).into_iter().next().unwrap_or_default()
}

fn about_block(block: BlockRange, used: &UsedBlocks) -> (Line, Vec<Line>) {
    (Line::of(block.name(), Role::Strong), vec![summary(block, used), sample(block, 72)])
}

fn about_character(app: &Inspector, map: &UnicodeMap, used: &UsedBlocks, width: usize) -> (Line, Vec<Line>) {
    let code_point = map.code_point;
    let facts = Facts(map.code_point);
    let words = [facts.category_name(), facts.script_name(), facts.direction_name(), facts.width_name().into()];
    let own = Some(app.document.encoding())
        .filter(|own| ![Encoding::UTF_8, Encoding::UTF_16BE, Encoding::BYTES].contains(own));
    let spelled = |encoding: Encoding| match char::from_u32(code_point).map(|char| encoding.encode_char(char)) {
        Some(Ok(bytes)) => Line::of(format!("{encoding} "), Role::Faint).followed_by(bytes_in(encoding, &bytes)),
        _ => Line::of(format!("not in {encoding}"), Role::Faint),
    };
    let mut lines = flowed(words.map(Line::plain), " · ", width);
    lines.extend(flowed([Encoding::UTF_8, Encoding::UTF_16BE].into_iter().chain(own).map(spelled), " · ", width));
    lines.push(Line::of("block ", Role::Faint).followed_by(summary(map.block(), used)));
    (Line::of(format!("U+{code_point:04X} {}", label(code_point)), Role::Strong), lines)
}

fn grid(map: &UnicodeMap, (width, height): (usize, usize)) -> Vec<Line> {
    let block = map.block();
    let chosen = map.code_point;
    let cell_width = (width.saturating_sub(ROW_LABEL_WIDTH) / ROW as usize).clamp(3, 4);
    let fitting = (width.saturating_sub(ROW_LABEL_WIDTH) / cell_width).min(ROW as usize) as u32;
    let first_column = (chosen % ROW + 1).saturating_sub(fitting);
    let columns = first_column..(first_column + fitting).min(ROW);
    let lit = |is_chosen: bool| if is_chosen { Role::Key } else { Role::Faint };
    let heading = columns.clone().fold(Line::new().fitted(ROW_LABEL_WIDTH), |line, column| {
        line.then(format!("{:cell_width$}", format!("_{column:X}")), lit(column == chosen % ROW))
    });
    let row = |index: usize| {
        let row = block.first / ROW + index as u32;
        let cells = columns.clone().map(|column| row * ROW + column);
        let cells = cells.map(|code_point| {
            cell(map, code_point, cell_width).fitted(cell_width).with_click_target(code_point.into())
        });
        cells.fold(
            Line::of(format!("U+{row:03X}_"), lit(row == chosen / ROW)).fitted(ROW_LABEL_WIDTH),
            Line::followed_by,
        )
    };
    let [rows, own] = [block.last + 1, chosen].map(|code_point| ((code_point - block.first) / ROW) as usize);
    std::iter::once(heading).chain(shown_rows(rows, own, height.saturating_sub(1)).map(row)).collect()
}

/// The character at the inspector's cursor is in brackets, as in the code page chart.
fn cell(map: &UnicodeMap, code_point: u32, width: usize) -> Line {
    let glyph = char::from_u32(code_point).map(|char| Glyph::of(char, Repertoire::Unicode));
    let symbol = match glyph.filter(|glyph| glyph.base != Glyph::NO_GLYPH || !glyph.stands_in) {
        Some(glyph) => Line::of_glyph(glyph, if glyph.stands_in { Role::StandIn } else { Role::Plain }),
        None => Line::of("·", Role::Faint),
    };
    let [open, close] = if Some(code_point) == map.at_cursor { ["[", "]"] } else { [" ", " "] };
    let line = Line::of(open, Role::Strong).followed_by(symbol);
    let line = if line.width() < width { line.then(close, Role::Strong) } else { line };
    line.marked(Marks::CURRENT.when(code_point == map.code_point))
}

fn search_lines(search: &NameSearch, (width, height): (usize, usize)) -> Vec<Line> {
    let found = &search.found;
    let is_blank = search.editor.text().trim().is_empty();
    let count = match found.closeness {
        _ if is_blank => String::new(),
        Closeness::AllWords => counted(found.chars.len() as u64, "character"),
        _ => format!("no such name; {} near it", grouped(found.chars.len() as u64)),
    };
    let title =
        rule(Line::of("Unicode › ", Role::Faint).then("Search", Role::Strong), Line::of(count, Role::Faint), width);
    let advice = if is_blank { " words of a name (snow, small a ogonek), U+2603, or a character" } else { "" };
    let prompt = Line::of("Name: ", Role::Key)
        .followed_by(search.editor.line(width.saturating_sub(6)))
        .then(advice, Role::Faint);
    let row = |index: usize| named(found.chars[index]).marked(Marks::CURRENT.when(index == search.chosen));
    [vec![title, prompt], list(found.chars.len(), search.chosen, (width, height.saturating_sub(2)), row)].concat()
}
