//! Runs the examples of the README and the manual.
//!
//! In a `console` block each command must print what follows it, where a line `…` stands for any lines. In an `sh` block
//! each `mojiscope` command must be able to run. Each block gets fresh copies of the files below.

use std::path::Path;

use crate::records;
use crate::support::{Scratch, encoded, test_size, zipped};

const MESSAGE: &str = "From: a@example.org\nSubject: Menu\nMIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=b\n\n\
    --b\nContent-Type: text/plain\n\nHello\n\
    --b\nContent-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: base64\n\nVW4gY2Fmw4PCqSBub2lyCg==\n--b--\n";

fn files(page: &str) -> Scratch {
    let scratch = Scratch::new();
    let crlf = |text: &str, encoding| encoded(&text.replace('\n', "\r\n"), encoding);
    for (name, bytes) in [
        ("cities.csv", "id,city\n1,Málaga\n2,NÃ®mes\n".into()),
        ("menu.txt", "Un cafÃƒÂ© noir\n".into()),
        ("notes.txt", "Ćma 💩\n".into()),
        ("copy.txt", "Ä†ma ðŸ’©\n".into()),
        ("polish.txt", encoded("Święta spędzą w górach, a później wrócą.\n", "cp1250")),
        (
            "game.rom",
            [&[0, 1, 0, 0][..], &encoded("Сохранить изменения перед выходом?", "cp1251"), &[0, 0, 0x80, 0x81]].concat(),
        ),
        ("week3.toml", include_bytes!("../../assets/lessons/bom.toml").into()),
        ("greet.ps1", encoded("echo 'Die Größe der Übung ist für Müller schön, außerdem grüßt er'\n", "cp1252")),
        ("legacy/README", b"A small editor.\r\n".into()),
        ("legacy/src/menu.c", crlf("/* ファイルを開いて、その内容を表示する */\n", "cp932")),
        ("legacy/src/save.c", crlf("/* 変更を保存してから終了します */\n", "cp932")),
        ("legacy/src/year.c", crlf("/* 年 */\n", "cp932")),
        ("legacy/THANKS", "Thanks to RenÃ©e MÃ¼ller.\n".into()),
        (
            "meeting.zip",
            zipped(&[(&encoded("会議資料/議事録.txt", "cp932"), b"10:00\n"), (b"logo.png", b"\x89PNG\r\n\x1A\n")]),
        ),
        ("message.eml", MESSAGE.into()),
        ("Inbox", format!("From a@example.org Tue Mar  3 10:00:00 2020\n{MESSAGE}").into()),
        ("Maildir/cur/1", MESSAGE.into()),
        ("song.mp3", records::song()),
        ("towns.dbf", records::table()),
        #[cfg(feature = "sqlite")]
        ("shop.db", records::database()),
        ("export.zip", zipped(&[(b"data/cities.csv", "id,city\n1,Málaga\n2,NÃ®mes\n".as_bytes())])),
        ("photos/KÃ¶ln im FrÃ¼hling.jpg", Vec::new()),
    ] {
        scratch.file(name, bytes);
    }
    // A block that names a file in its fence is that file.
    for (fence, text) in blocks(page) {
        fence.split_once(' ').into_iter().for_each(|(_, name)| _ = scratch.file(name, text));
    }
    scratch
}

fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// The words after `mojiscope`, as a shell parts them.
fn arguments(line: &str) -> Option<Vec<&str>> {
    let quoted = line.strip_prefix("mojiscope ")?.split("  #").next()?.split('\'').enumerate();
    Some(
        quoted
            .flat_map(|(index, part)| if index % 2 == 1 { vec![part] } else { part.split_whitespace().collect() })
            .collect(),
    )
}

fn matches(expected: &[&str], printed: &[&str]) -> bool {
    match expected {
        ["…", rest @ ..] => (0..=printed.len()).any(|skipped| matches(rest, &printed[skipped..])),
        [line, rest @ ..] => {
            printed.first().is_some_and(|own| own.replace('\\', "/") == line.replace('\\', "/"))
                && matches(rest, &printed[1..])
        }
        [] => printed.is_empty(),
    }
}

#[test]
fn every_example_runs_and_prints_what_is_shown() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = std::fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([root.join("README.md")]);
    let mut tried = 0;
    let mut sh_blocks = 0;
    let mut faults = String::new();
    for path in pages.filter(|path| path.extension().is_some_and(|it| it == "md")) {
        let page = std::fs::read_to_string(&path).unwrap();
        for (fence, block) in blocks(&page) {
            let examples: Vec<(&str, Option<&str>)> = match fence {
                "console" => block[2..]
                    .split("\n$ ")
                    .map(|it| it.split_once('\n').unwrap_or((it, "")))
                    .map(|(line, shown)| (line, Some(shown)))
                    .collect(),
                // The lessons need a terminal, and have tests of their own.
                "sh" => block
                    .lines()
                    .filter(|it| !it.starts_with("mojiscope learn") || it.contains("--print"))
                    .map(|it| (it, None))
                    .collect(),
                _ => continue,
            };
            // A quick run compares all the output that is shown, but tries only every fifth `sh` block.
            sh_blocks += usize::from(fence == "sh");
            if fence == "sh" && sh_blocks % test_size(5, 1) != 0 {
                continue;
            }
            let scratch = files(&page);
            for (args, shown) in examples.into_iter().filter_map(|(line, shown)| Some((arguments(line)?, shown))) {
                let ran = scratch.run(&args);
                let printed = format!("{}\n{}", String::from_utf8_lossy(&ran.stdout).trim_end(), ran.stderr);
                let lines = |text| Vec::from_iter(str::lines(str::trim_matches(text, '\n')));
                if !shown.map_or(ran.code < 2, |shown| matches(&lines(shown), &lines(&printed))) {
                    faults += &format!("{}: {} printed\n{printed}\n", path.display(), args.join(" "));
                }
                tried += 1;
            }
        }
    }
    assert!(faults.is_empty() && tried > 40, "of {tried}:\n{faults}");
}
