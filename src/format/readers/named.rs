//! A reader that the user can name with `--for`, and what is known about it beyond the files that it reads.

use super::Reader;
use super::advice::Remedies;

/// What a reader does with bytes that are not valid in its encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OnMalformed {
    Reject,
    /// It shows U+FFFD.
    Replace,
    /// It shows an unassigned byte of a code page as a C1 control, as Windows and browsers do, and any other as U+FFFD.
    ShowControl,
}

/// A [`Reader`] that has a name on the command line.
#[derive(Debug)]
pub(crate) struct NamedReader {
    pub name: &'static str,
    pub program: &'static Reader,
    /// The versions, and the way of reading, for which this entry holds.
    pub versions: &'static str,
    pub(super) on_malformed: OnMalformed,
    /// Whether its setting is also the encoding in which it stores the text, as for a database column.
    pub stores_in_setting: bool,
    pub(super) follows_git_attributes: bool,
    /// Whether it tries to detect the legacy encoding of a file that has no label.
    pub guesses: bool,
    /// The extensions of other files that it commonly opens, although they are not meant for it alone.
    pub(super) also_opens: &'static [&'static str],
    pub(super) remedies: Remedies,
}

impl NamedReader {
    pub(super) const fn new(name: &'static str, program: &'static Reader, versions: &'static str) -> Self {
        let remedies =
            Remedies { misreads_as: &[], handles: &[], is_general: false, to_read_utf8: "", to_read: "", to_write: "" };
        Self {
            name,
            program,
            versions,
            on_malformed: OnMalformed::ShowControl,
            stores_in_setting: false,
            follows_git_attributes: false,
            guesses: false,
            also_opens: &[],
            remedies,
        }
    }
}
