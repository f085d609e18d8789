//! Quick tests for which code pages can have produced a text. They test all code pages at once, with a bit for each.

use std::sync::LazyLock;

use super::LOST_CHAR;
use super::misreader::{MISREADERS, Misreader, readers};

/// A set of misreaders, with a bit for each index.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct ReaderSet(u64);

impl ReaderSet {
    pub(super) fn has(self, reader: &Misreader) -> bool {
        self.0 >> reader.index & 1 == 1
    }

    pub(super) fn iter(self) -> impl Iterator<Item = &'static Misreader> {
        MISREADERS.iter().filter(move |reader| self.has(reader))
    }
}

/// For one character, the code pages that have it, and those in which its byte has each role in UTF-8.
#[derive(Clone, Copy, Default)]
struct ByteRoles {
    any: u64,
    short_lead: u64,
    long_lead: u64,
    continuation: u64,
}

struct RoleTable {
    /// For each code point, its position in `roles`.
    index: Vec<u16>,
    roles: Vec<ByteRoles>,
}

static ROLES: LazyLock<RoleTable> = LazyLock::new(|| {
    let mut table = RoleTable { index: vec![0; 0x10000], roles: vec![ByteRoles::default()] };
    for reader in readers().filter(|reader| !reader.is_multi_byte()) {
        let passed_through = (0x80..0xA0).filter(|_| reader.is_western()).map(|byte: u8| (char::from(byte), byte));
        for (c, byte) in (0x80..=0xFF).map(|byte| (reader.char(byte), byte)).chain(passed_through) {
            if table.index[c as usize] == 0 {
                table.index[c as usize] = table.roles.len() as u16;
                table.roles.push(ByteRoles::default());
            }
            let roles = &mut table.roles[usize::from(table.index[c as usize])];
            let bit = 1 << reader.index;
            roles.any |= bit;
            match byte {
                ..0xC0 => roles.continuation |= bit,
                0xC2..0xE0 if c != LOST_CHAR => roles.short_lead |= bit,
                0xE0..=0xF4 if c != LOST_CHAR => roles.long_lead |= bit,
                _ => {}
            }
        }
    }
    table
});

impl RoleTable {
    #[inline]
    fn of(&self, c: char) -> &ByteRoles {
        &self.roles[usize::from(self.index.get(c as usize).copied().unwrap_or(0))]
    }
}

/// Returns the code pages that have any non-ASCII character of `text`.
pub(super) fn readers_of_any(text: impl Iterator<Item = char>) -> ReaderSet {
    let table = &*ROLES;
    ReaderSet(text.filter(|c| *c != LOST_CHAR).fold(0, |readers, c| readers | table.of(c).any))
}

/// Returns the code pages in which `text` has a UTF-8 lead byte and a continuation byte.
pub(super) fn readers_with_sequence(text: impl Iterator<Item = char>) -> ReaderSet {
    let table = &*ROLES;
    let mut readers = 0;
    let mut leads = 0;
    for c in text {
        let roles = table.of(c);
        readers |= leads & roles.continuation;
        leads = roles.short_lead | roles.long_lead;
    }
    ReaderSet(readers)
}

/// Returns whether `text` has a run of non-ASCII characters that is all valid UTF-8 in some code page, and that is unlikely to
/// be so by chance. Short Cyrillic and Greek words often are.
pub(super) fn looks_like_misread_utf8(text: &str) -> bool {
    const LONG_RUN: usize = 6;
    static WESTERN: LazyLock<u64> =
        LazyLock::new(|| readers().map(|reader| u64::from(reader.is_western()) << reader.index).sum());
    let table = &*ROLES;
    let mut valid_len = 0;
    let mut total_len = 0;
    for run in text.split(|c: char| c.is_ascii()).filter(|run| !run.is_empty() && !run.contains(LOST_CHAR)) {
        // The state is four sets of readers: those at a character boundary, those that need one more continuation byte,
        // those that need two, and those that may take one more. The last set allows for four-byte sequences, whose lead
        // bytes are not told apart from those of three-byte ones.
        let needs =
            run.chars().map(|c| table.of(c)).try_fold([u64::MAX, 0, 0, 0], |[none, one, two, may_end], roles| {
                let ended = (one | may_end) & roles.continuation;
                Some([ended, none & roles.short_lead | two & roles.continuation, none & roles.long_lead, ended & one])
                    .filter(|needs| *needs != [0; 4])
            });
        let readers = needs.map_or(0, |needs| needs[0]);
        let len = run.chars().count();
        if readers & *WESTERN != 0 || readers != 0 && len >= LONG_RUN {
            return true;
        }
        valid_len += if readers != 0 { len } else { 0 };
        total_len += len;
    }
    valid_len * 2 > total_len
}
