//! Any two inputs are compared to their ends, and unequal texts always have a difference.

#![no_main]

use mojiscope::encoding::Encoding;
use mojiscope::fuzzing::differences;
use mojiscope_fuzz::{assert_safe, encoding_of, fitting};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let &[shape, one, other, place, ref rest @ ..] = input else { return };
    let (head, tail) = rest.split_at(rest.len() * usize::from(place) / 255);
    let (text, utf8, [one, other]) = (String::from_utf8_lossy(rest), Encoding::UTF_8, [one, other].map(encoding_of));
    let inputs = match shape % 4 {
        0 => [(head.to_vec(), one), (tail.to_vec(), other)],
        1 => [(head.to_vec(), utf8), (tail.to_vec(), utf8)],
        2 => [(text.as_bytes().to_vec(), utf8), (other.decode_lossy(&fitting(one, &text).1).into_bytes(), utf8)],
        _ => [(fitting(one, &text).1, one), (fitting(other, &text).1, other)],
    };
    let found = differences(inputs.each_ref().map(|(bytes, encoding)| (&bytes[..], *encoding)));
    for (spans, message) in &found {
        assert_safe(message);
        for (span, (bytes, _)) in spans.iter().zip(&inputs) {
            assert!(span.start <= span.end && span.end <= bytes.len() as u64, "{message}: {span:?}");
        }
    }
    let [a, b] = inputs.each_ref().map(|(bytes, encoding)| encoding.decode_lossy(bytes));
    assert!(a == b || !found.is_empty(), "{a:?} against {b:?}");
    assert!(inputs[0] != inputs[1] || found.is_empty());
});
