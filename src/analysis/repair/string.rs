//! Repairs a short string in memory, such as a file name.

use std::io;

use super::{Plan, RewrittenPiece, repair};
use crate::analysis::findings::{Kind, Scan};
use crate::codec::encoding::Encoding;
use crate::codec::source::{Input, Source};

/// Repairs a short string with the default plan, and with the optional kinds in `also`.
pub(crate) fn repair_string(text: &str, also: &[Kind]) -> String {
    let mut plan = Plan::default();
    plan.kinds = plan.kinds.iter().chain(also.iter().copied()).collect();
    let mut bytes = Vec::new();
    let mut write = |part: RewrittenPiece<'_>| io::Write::write_all(&mut bytes, part.new);
    // Reading and writing memory cannot fail.
    if let Ok(mut scan) =
        Scan::of_input(Input::Seekable(Source::from_bytes(text.as_bytes())), Encoding::UTF_8, None, plan.scope())
    {
        let _ = repair(&mut scan, &plan, &mut write, |_| true);
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
