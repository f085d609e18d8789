//! Strings are listed in order and apart, and each is what its bytes say in its encoding.

#![no_main]

use mojiscope::fuzzing::strings;
use mojiscope_fuzz::{encoding_of, fitting};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let &[shape, encoding, ref rest @ ..] = input else { return };
    let planted = fitting(encoding_of(encoding), &String::from_utf8_lossy(rest)).1;
    // Now and then they lie across the edge of a block.
    let padding = vec![0; if shape >= 0xFC { (256 << 10) - rest.len() } else { 0 }];
    let bytes = [&padding[..], if shape & 1 == 0 { rest } else { &[] }, &planted].concat();
    let mut done = 0;
    for (span, encoding, text) in strings(&bytes, shape & 2 == 0) {
        assert!(done <= span.start && span.start < span.end, "{span:?} after {done}");
        assert_eq!(encoding.decode(&bytes[span.start as usize..span.end as usize]), Ok(text), "{encoding}");
        done = span.end;
    }
});
