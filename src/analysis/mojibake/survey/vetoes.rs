//! Recognises the readings that prove nothing, whatever their odds. Such text is too rare for the fitted decision to know it,
//! and a wrong proof would spread to the rest of the file.

use crate::analysis::mojibake::Damage;
use crate::analysis::mojibake::draft::{Draft, DraftWord};

/// Returns whether `reading` turns letters into another alphabet, and the lexicon knows none of the words. Lists of accented
/// letters often read a little better that way.
pub(super) fn is_wordless(reading: &Draft) -> bool {
    let is_restored = |word: &&DraftWord| reading.chars[word.chars.clone()].iter().any(|it| it.layers != 0);
    reading.layers.iter().all(|layer| layer.is_between_code_pages())
        && reading.chars.iter().any(|it| it.layers != 0 && matches!(it.c, '\u{370}'..'\u{700}'))
        && reading.words.iter().filter(is_restored).all(|word| word.counts.known <= 2)
}

/// Returns whether all the non-ASCII text in `line` is long runs in which no character comes twice.
pub(super) fn may_list_letters(line: &str) -> bool {
    const SHORTEST_LIST: usize = 7;
    let mut runs = line.split(|c: char| c.is_ascii()).filter(|run| !run.is_empty());
    runs.all(|run| run.chars().count() >= SHORTEST_LIST && run.char_indices().all(|(at, c)| !run[..at].contains(c)))
}

/// Returns whether the damage in `line` may be what a programmer meant to write.
pub(super) fn may_be_code(line: &str, damage: &[Damage]) -> bool {
    [is_operator, is_quoted_constant, is_byte_string].iter().any(|test| test(line, damage))
}

/// Returns whether the only replaced character is one mathematical operator. Proof assistants use those inside names, such
/// as `m≤n`, and some code page always turns one of those into a real word.
fn is_operator(line: &str, damage: &[Damage]) -> bool {
    let mut replaced = damage.iter().flat_map(|damage| line[damage.span.clone()].chars()).filter(|c| !c.is_ascii());
    replaced.next().is_some_and(|first| matches!(first, '\u{2200}'..'\u{2300}') && replaced.all(|c| c == first))
}

/// Returns whether each replaced run is one or two characters alone between quotes, other than the typical pairs that start
/// with `Ã` or `Â`. Code has all sorts of such constants, as in `"ÿØ"`, and some of them are UTF-8 by chance.
fn is_quoted_constant(line: &str, damage: &[Damage]) -> bool {
    let is_constant = |start: usize| {
        let (run, after) = line[start..].split_at(line[start..].find(|c: char| c.is_ascii()).unwrap_or(0));
        let quote = line[..start].chars().next_back().filter(|quote| matches!(quote, '"' | '\'' | '`'));
        let is_short = run.chars().count() == 1 || run.chars().count() == 2 && !run.starts_with(['Ã', 'Â']);
        is_short && quote.is_some_and(|quote| after.starts_with(quote))
    };
    let bytes = line.as_bytes();
    let starts_run = |at: usize, first: usize| !bytes[at].is_ascii() && (at == first || bytes[at - 1].is_ascii());
    let spans = damage.iter().map(|damage| &damage.span);
    let mut starts = spans.flat_map(|span| span.clone().filter(|at| starts_run(*at, span.start))).peekable();
    starts.peek().is_some() && starts.all(is_constant)
}

/// Returns whether `line` may be source code that keeps UTF-8 in a string on purpose, one byte to a character, as JavaScript
/// does. That looks exactly like UTF-8 read as Latin-1. It is assumed if a string literal in a statement would only give
/// symbols, because real damage to source code nearly always hits some letter or quotation mark too.
fn is_byte_string(line: &str, damage: &[Damage]) -> bool {
    let is_symbol = |c: char| c.is_ascii() || c >= '\u{2190}' && !c.is_alphanumeric();
    let is_statement = line.contains('=') && ["\";", "';", "\");", "');"].iter().any(|end| line.contains(end));
    is_statement
        && damage.iter().all(|damage| {
            line[damage.span.clone()].chars().all(|c| c <= '\u{FF}') && damage.best().text.chars().all(is_symbol)
        })
}
