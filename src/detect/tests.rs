use super::*;

#[test]
fn plain_ascii_is_utf8() {
    let detection = detect(b"plain\n");
    assert!(detection.is_ascii && !detection.is_binary && detection.encoding() == Encoding::UTF_8);
}
