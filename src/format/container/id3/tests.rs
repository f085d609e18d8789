//! Tests of reading and rewriting ID3 tags. Other tests use its helpers to build tags.

use std::io::Write;

use super::super::testing::{open_bytes, plan, rebuilt, shown_values};
use super::super::{ContainerError, PartKind, Unchecked};
use crate::codec::encoding::Encoding;

const AUDIO: &[u8] = b"\xFF\xFB\x90\x00 samples of sound \xFF\xE0\x00";
/// "Песня" in windows-1251. It ends with FF, which unsynchronisation has to escape.
const TITLE: &[u8] = b"\xCF\xE5\xF1\xED\xFF";

fn seven_bits(number: usize) -> [u8; 4] {
    [21, 14, 7, 0].map(|shift| (number >> shift) as u8 & 0x7F)
}

pub(crate) fn frame(version: u8, id: &str, flags: u16, data: &[u8]) -> Vec<u8> {
    let size = if version == 4 { seven_bits(data.len()) } else { (data.len() as u32).to_be_bytes() };
    match version {
        2 => [id.as_bytes(), &size[1..], data].concat(),
        _ => [id.as_bytes(), &size, &flags.to_be_bytes(), data].concat(),
    }
}

pub(crate) fn tag(version: u8, flags: u8, body: &[u8]) -> Vec<u8> {
    [&b"ID3"[..], &[version, 0, flags], &seven_bits(body.len()), body].concat()
}

fn title(version: u8) -> Vec<u8> {
    frame(version, if version == 2 { "TT2" } else { "TIT2" }, 0, &[&[0], TITLE].concat())
}

pub(crate) fn version_1(title: &[u8], artist: &[u8]) -> Vec<u8> {
    let mut tag = [&b"TAG"[..], &[0; 125]].concat();
    tag[3..3 + title.len()].copy_from_slice(title);
    tag[33..33 + artist.len()].copy_from_slice(artist);
    tag[126..].copy_from_slice(&[7, 17]);
    tag
}

/// Reads all values as windows-1251, and returns the new file with its values.
fn repaired(file: &[u8]) -> (Vec<u8>, Vec<String>) {
    let container = open_bytes(file, None, None).unwrap();
    let (bytes, _) = rebuilt(&*container, &plan(&*container, Some(Encoding::WINDOWS_1251), &[]));
    let values = shown_values(&*open_bytes(&bytes, None, None).unwrap());
    (bytes, values)
}

#[test]
fn a_frame_becomes_unicode_in_its_own_version_and_uses_up_padding() {
    for (version, id, data) in [
        (2, "TT2", &b"\x01\xFF\xFE\x1F\x04\x35\x04\x41\x04\x3D\x04\x4F\x04"[..]),
        (3, "TIT2", b"\x01\xFF\xFE\x1F\x04\x35\x04\x41\x04\x3D\x04\x4F\x04"),
        (4, "TIT2", "\x03Песня".as_bytes()),
    ] {
        let file = |mut body: Vec<u8>| {
            body.resize(60, 0);
            [&tag(version, 0, &body), AUDIO].concat()
        };
        assert_eq!(repaired(&file(title(version))).0, file(frame(version, id, 0, data)));
    }
}

#[test]
fn all_strings_of_a_frame_follow_its_encoding_and_other_bytes_stay() {
    let frames = [
        frame(3, "COMM", 0, &[b"\0rusnote\0", TITLE].concat()),
        frame(3, "APIC", 0, &[b"\0image/png\0\x03", TITLE, b"\0\x89PNG\0\xFF\0"].concat()),
        frame(3, "SYLT", 0, &[b"\0rus\x02\x01\0", TITLE, b"\0\0\0\0\x09la\0\0\0\x01\0"].concat()),
        frame(3, "PRIV", 0, TITLE),
        frame(3, "CHAP", 0, &[&b"one\0"[..], &[0xFF; 16], &title(3)].concat()),
    ];
    let (bytes, values) = repaired(&[&tag(3, 0, &frames.concat()), AUDIO].concat());
    let expected = [
        "comment description=note",
        "comment=Песня",
        "picture description=Песня",
        "lyrics=Песня",
        "lyrics=la",
        "title=Песня",
    ];
    assert_eq!(values, expected);
    assert!(bytes.ends_with(AUDIO) && memchr::memmem::find(&bytes, b"\x4F\x04\0\0\x89PNG\0\xFF\0").is_some());
}

#[test]
fn unsynchronised_tags_and_frames_stay_so() {
    let whole = tag(3, 0x80, &[&title(3)[..], &[0], &frame(3, "TRCK", 0, b"\x001")].concat());
    let (bytes, values) = repaired(&[&whole, AUDIO].concat());
    assert_eq!(values, ["title=Песня", "track=1"]);
    assert_eq!((bytes[5], &bytes[20..24]), (0x80, &b"\x01\xFF\0\xFE"[..]));

    let one_frame = frame(4, "TIT2", 0x03, &[b"\0\0\0\x07\0", TITLE, b"\0\xFF\0"].concat());
    assert_eq!(repaired(&[&tag(4, 0, &one_frame), AUDIO].concat()).1, ["title=Песняя"]);
}

#[test]
fn the_extended_header_gets_the_new_crc_and_padding() {
    let body = [&b"\0\0\0\x0A\x80\0\0\0\0\x14crc!"[..], &title(3), &[0; 20]].concat();
    let (bytes, _) = repaired(&[&tag(3, 0x40, &body), AUDIO].concat());
    assert_eq!(bytes[16..24], [[0, 0, 0, 13], crc32fast::hash(&bytes[24..47]).to_be_bytes()].concat());

    let body = [&b"\0\0\0\x0C\x01\x20\x05\0\0\0\0\0"[..], &title(4), &[0; 20]].concat();
    let (bytes, _) = repaired(&[&tag(4, 0x40, &body), AUDIO].concat());
    assert_eq!(super::synchsafe(&bytes[17..22]), Some(crc32fast::hash(&bytes[22..10 + body.len()]).into()));
}

#[test]
fn a_tag_after_the_audio_is_found_by_its_footer() {
    let appended = |body: &[u8]| {
        let tag = tag(4, 0x10, body);
        [AUDIO, &tag, b"3DI", &tag[3..10]].concat()
    };
    assert_eq!(repaired(&appended(&title(4))).0, appended(&frame(4, "TIT2", 0, "\x03Песня".as_bytes())));
}

#[test]
fn the_habits_of_real_taggers_are_understood() {
    let long = frame(3, "TALB", 0, &[&[0][..], &[b'a'; 300]].concat());
    let mut packed = flate2::write::ZlibEncoder::new(b"\0\0\0\x06".to_vec(), flate2::Compression::fast());
    packed.write_all(&[&[0], TITLE].concat()).unwrap();
    for tag in [
        tag(4, 0, &[long, title(3)].concat()),
        tag(3, 0x40, &title(3)),
        tag(3, 0, &[&title(3)[..], b"MP3ext MP3ext "].concat()),
        tag(3, 0, &frame(3, "TT2\0", 0, &[&[0], TITLE].concat())),
        tag(3, 0, &frame(3, "TIT2", 0x80, &packed.finish().unwrap())),
        tag(3, 0, &frame(3, "TIT2", 0, &[&[3], TITLE].concat())),
    ] {
        assert_eq!(repaired(&[&tag, AUDIO].concat()).1.last().unwrap(), "title=Песня");
    }
}

#[test]
fn version_1_is_repaired_in_a_new_tag_and_keeps_its_bytes() {
    let file = [AUDIO, &version_1(TITLE, b"Band")].concat();
    let (bytes, values) = repaired(&file);
    assert_eq!(values, ["title=Песня", "artist=Band", "track=7", "genre=(17)"]);
    assert!(bytes.starts_with(b"ID3\x03") && bytes.ends_with(&file));

    let both = [&tag(4, 0, &frame(4, "TIT2", 0, b"\x03Song")), AUDIO, &version_1(TITLE, TITLE)].concat();
    assert_eq!(repaired(&both).1, ["title=Song", "artist=Песня", "track=7", "genre=(17)"]);
}

#[test]
fn damaged_and_protected_tags_are_reported() {
    let file = tag(3, 0, &title(3));
    assert!(matches!(open_bytes(&file[..20], None, None), Err(ContainerError::Truncated(_))));
    let overlong = tag(3, 0, &title(3)[..14]);
    assert!(matches!(open_bytes(&overlong, None, None), Err(ContainerError::Corrupt(_))));

    let frames = [frame(3, "TIT2", 0x2000, b"\0kept"), frame(3, "TALB", 0x40, b"\x80secret")].concat();
    let container = open_bytes(&tag(3, 0, &frames), None, None).unwrap();
    assert_eq!(shown_values(&*container), ["title=kept (locked)"]);
    let mut unchecked = Vec::new();
    let listed = container.parts(&mut |part| {
        unchecked.push((part.name, matches!(part.kind, PartKind::Unchecked(Unchecked::Encrypted))));
        Ok(())
    });
    listed.unwrap();
    assert_eq!(unchecked, [("album".into(), true)]);
}
