//! Tests that the output of `--json` keeps any text exact, and has no raw control characters.

use crate::support::{Scratch, run};

#[test]
fn json_is_exact_and_holds_no_control() {
    const HOSTILE: &str = "ż\u{9B}\u{202E}\x7F\u{E0041}";
    let scratch = Scratch::new();
    let file = scratch.file(HOSTILE, HOSTILE);
    for args in [["check", &file], ["detect", &file], ["explain", HOSTILE], ["search", "is:non-ascii"]] {
        let ran = run(&[&args[..], &["--json"]].concat(), HOSTILE);
        assert!(!ran.text().contains(|char| HOSTILE[2..].contains(char)), "{args:?}");
        assert!(ran.records().iter().any(|record| record.to_string().contains('\u{9B}')), "{args:?}");
    }
}
