//! Tests of reading bytes back from the hex dumps of various programs.

use super::*;

/// What each tool prints for the bytes of [`sample`].
const DUMPS: [&str; 9] = [
    // xxd
    "00000000: 6162 2063 6420 3132 207c c485 2065 6620  ab cd 12 |.. ef \n\
     00000010: 0000 0000 0000 0000 0000 0000 0000 0000  ................\n\
     00000020: 0000 0000 0000 0000 0000 0000 0000 0000  ................\n\
     00000030: 0000 0000 0000 0000 0000 0000 0000 0000  ................\n\
     00000040: 0000 0000 0000 0000 0000 0000 0000 0000  ................\n\
     00000050: 0031 3220 3334                           .12 34\n",
    // xxd -a -u -g1
    "00000000: 61 62 20 63 64 20 31 32 20 7C C4 85 20 65 66 20  ab cd 12 |.. ef \n\
     00000010: 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00  ................\n\
     *\n\
     00000050: 00 31 32 20 33 34                                .12 34\n",
    // xxd -d -c 24 -g4
    "00000000: 61622063 64203132 207cc485 20656620 00000000 00000000  ab cd 12 |.. ef ........\n\
     00000024: 00000000 00000000 00000000 00000000 00000000 00000000  ........................\n\
     00000048: 00000000 00000000 00000000 00000000 00000000 00000000  ........................\n\
     00000072: 00000000 00000000 00313220 3334                        .........12 34\n",
    // hexdump -C
    "00000000  61 62 20 63 64 20 31 32  20 7c c4 85 20 65 66 20  |ab cd 12 |.. ef |\n\
     00000010  00 00 00 00 00 00 00 00  00 00 00 00 00 00 00 00  |................|\n\
     *\n\
     00000050  00 31 32 20 33 34                                 |.12 34|\n\
     00000056\n",
    // od -Ax -tx1z
    "000000 61 62 20 63 64 20 31 32 20 7c c4 85 20 65 66 20  >ab cd 12 |.. ef <\n\
     000010 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00  >................<\n\
     *\n\
     000050 00 31 32 20 33 34                                >.12 34<\n\
     000056\n",
    // od -tx1
    "0000000 61 62 20 63 64 20 31 32 20 7c c4 85 20 65 66 20\n\
     0000020 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00\n\
     *\n\
     0000120 00 31 32 20 33 34\n\
     0000126\n",
    // hexyl --color never
    "┌────────┬─────────────────────────┬─────────────────────────┬────────┬────────┐\n\
     │00000000│ 61 62 20 63 64 20 31 32 ┊ 20 7c c4 85 20 65 66 20 │ab cd 12┊ |×× ef │\n\
     │00000010│ 00 00 00 00 00 00 00 00 ┊ 00 00 00 00 00 00 00 00 │00000000┊00000000│\n\
     │*       │                         ┊                         │        ┊        │\n\
     │00000050│ 00 31 32 20 33 34       ┊                         │012 34  ┊        │\n\
     └────────┴─────────────────────────┴─────────────────────────┴────────┴────────┘\n",
    // hexyl --color never --border ascii
    "+--------+-------------------------+-------------------------+--------+--------+\n\
     |00000000| 61 62 20 63 64 20 31 32 | 20 7c c4 85 20 65 66 20 |ab cd 12| |×× ef |\n\
     |00000010| 00 00 00 00 00 00 00 00 | 00 00 00 00 00 00 00 00 |00000000|00000000|\n\
     |*       |                         |                         |        |        |\n\
     |00000050| 00 31 32 20 33 34       |                         |012 34  |        |\n\
     +--------+-------------------------+-------------------------+--------+--------+\n",
    // hexyl --color never --border none
    " 00000000  61 62 20 63 64 20 31 32   20 7c c4 85 20 65 66 20  ab cd 12  |×× ef  \n\
     \x2000000010  00 00 00 00 00 00 00 00   00 00 00 00 00 00 00 00  00000000 00000000 \n\
     \x20*                                                                              \n\
     \x2000000050  00 31 32 20 33 34                                  012 34            \n",
];

fn sample() -> Vec<u8> {
    [&b"ab cd 12 |\xC4\x85 ef "[..], &[0; 65], b"12 34"].concat()
}

#[test]
fn reads_each_tool_with_any_line_endings() {
    for dump in DUMPS {
        for line_end in ["\n", "\r\n", "\r"] {
            let pasted = format!("$ some command\n{dump}\n").replace('\n', line_end);
            assert_eq!(parse_hex_or_dump(&pasted), Ok(sample()), "{dump}");
        }
    }
}

#[test]
fn the_text_may_arrive_in_any_pieces() {
    for dump in DUMPS.into_iter().chain([&*crate::codec::text::notation::hex(&sample())]) {
        let mut reader = DumpReader::new(Vec::new(), 100);
        dump.chars().for_each(|char| reader.push(&char.to_string()).unwrap());
        assert_eq!(reader.finish().unwrap(), sample(), "{dump}");
    }
}

#[test]
fn reads_an_excerpt_bits_and_colours() {
    for dump in [
        "000001f0: c485  ..",
        "0001f0 c4 85",
        "\t0x0010:  c485  ..",
        "00000000: 11000100 10000101                                      ..",
        "\x1B[2m00000000\x1B[0m  \x1B[0;36mC4 85\x1B[0m     ą·",
    ] {
        assert_eq!(parse_hex_or_dump(dump), Ok(vec![0xC4, 0x85]), "{dump}");
    }
}

#[test]
fn plain_hex_is_not_taken_for_an_offset() {
    for typed in
        ["0000 0041", "00000041 00000042", "c4866d 61", "C4:86", "00000041", "feff 00 41", "0x0041 0x0042", "$ C4 86"]
    {
        assert_eq!(parse_hex_or_dump(typed), parse_hex(typed), "{typed}");
    }
}

#[test]
fn a_dump_that_cannot_be_read_gets_its_line_and_cause() {
    for (dump, message) in [
        ("00000000: 4142  AB\n00000004: 43", "line 2: the offset is 00000004, but the bytes before it end at 00000002"),
        ("00000000: 4142 4G  AB", "line 1: '4G' is not a group of hex digits"),
        ("000000 41\r\n*\r\n", "line 2: no offset follows the *"),
        ("000000 41\n*\nffffffffffffff", "line 3: the dump stands for more than 64 MiB"),
        ("000000 41\nand so on", "line 2: expected an offset and bytes, found 'and so on'"),
        ("0000000 4241 4443", "line 1: the dump shows words in the machine's byte order"),
        ("00000000: 44434241  ABCD", "line 1: the dump shows little-endian words"),
    ] {
        let error = parse_hex_or_dump(dump).unwrap_err().0;
        assert!(error.starts_with(message), "{error}");
    }
}
