//! The bytes reading.

use super::Driver;

fn png_with(data: &[u8]) -> Vec<u8> {
    let chunk =
        |body: &[u8]| [&(body.len() as u32 - 4).to_be_bytes()[..], body, &crc32fast::hash(body).to_be_bytes()].concat();
    let header = chunk(b"IHDR\0\0\x01\0\0\0\0\x80\x08\x06\0\0\0");
    [&b"\x89PNG\r\n\x1A\n"[..], &header, &chunk(&[b"IDAT", data].concat()), &chunk(b"IEND")].concat()
}

fn png() -> Driver {
    Driver::new(png_with(&Vec::from_iter((0..400u32).map(|index| (index * index / 3) as u8))))
}

#[test]
fn nothing_in_a_binary_file_is_malformed() {
    let mut driver = png();
    insta::assert_snapshot!(driver.press(": 16 Enter").screen());
    driver.sees("PNG image").lacks("error").lacks("corrupt").lacks("✗").lacks("Why");
}

#[test]
fn typing_overwrites() {
    let mut driver = png();
    let len = driver.bytes().len();
    let bytes = driver.press("i ff00").bytes();
    assert_eq!((&bytes[..3], bytes.len()), (&b"\xFF\0N"[..], len));
}

#[test]
fn the_picker_leads_in_and_out() {
    Driver::new(png_with(b"")).press("e latin1 Enter").sees("ISO-8859-1").press("e raw Enter").sees("shown as bytes");
    Driver::new(b"caf\xC3 ok \xC3\xA9\xC3\xA9").sees("error").press("e binary Enter").lacks("error");
}

fn program_with(string: &[u8]) -> Vec<u8> {
    [b"\x7FELF", &[0; 60][..], string, &[0; 60]].concat()
}

#[test]
fn typing_in_a_string_overwrites_in_its_encoding_and_stops_at_its_end() {
    let wide = |text| crate::codec::encoding::Encoding::UTF_16LE.encode(text).unwrap();
    let mut driver = Driver::new(program_with(&wide("Открыть файл")));
    driver.press("S файл Enter w w w w w w w w i окно!").sees("The string ends here");
    assert_eq!(driver.bytes(), program_with(&wide("Открыть окно")));
}

#[test]
fn a_review_keeps_the_length_however_the_bytes_are_read() {
    for keys in ["", "e utf-8 Enter"] {
        let mut driver = Driver::new(program_with("MÃ¼ller aus KÃ¶ln kauft".as_bytes()));
        driver.press("S").sees("1 garbled").press("Esc").press(keys);
        driver.press("R").sees("Only text can be re-encoded").press("f").sees("Müller aus Köln").press("y");
        assert_eq!(driver.bytes(), program_with("Müller aus Köln kauft\0\0\0\0".as_bytes()));
    }
}

#[test]
fn the_hint_for_typing_text_names_the_key_that_leads_there() {
    assert_eq!(png().press("i z").sees("Shift-Tab for text").press("Shift-Tab z").bytes()[0], b'z');
}

#[test]
fn a_string_is_explained_as_text_and_not_as_numbers() {
    let mut driver = Driver::new([&[0, 1, 2, 0xFF].repeat(32)[..], b"\0Cannot open the file\0", &[0; 60]].concat());
    driver.press(":130 Enter").sees(": Cannot open the file").sees("U+0061").lacks("big-endian");
    driver.press("#").lacks("U+0061");
}

#[test]
fn a_wrong_crc_shows_wherever_the_cursor_is() {
    let mut driver = Driver::new(png_with(&[0; 70_000]));
    driver.lacks("corrupt").lacks("●");
    driver.press(":5000 Enter i ff Esc g").sees("● corrupt").sees("] problem");
    driver.press("P").sees("the CRC is wrong").press("Esc ]").sees("Problem 1 of 1: the CRC is wrong");
    assert_eq!(driver.sees("IDAT › CRC").app.viewport.cursor, 70_041);
    driver.press("u").lacks("corrupt");
}

#[test]
fn a_truncated_image_is_corrupt() {
    let mut driver = Driver::new(&png_with(&[0; 99])[..80]);
    assert_eq!(driver.sees("● corrupt").press("]").sees("the file ends before").app.viewport.cursor, 79);
}
