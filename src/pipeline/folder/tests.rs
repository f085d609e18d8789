//! Tests of walking folders, and of the settings and file names in them.

use std::ffi::OsString;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::names::{FolderNames, repaired_name};
use super::project::Project;
use super::*;
use crate::analysis::findings::Scope;

#[test]
fn results_come_in_order_however_large_and_however_many_threads() {
    for threads in [1, 2, 7] {
        let mut taken = Vec::new();
        let work = |item: usize, outbox: &Outbox<'_, (usize, usize)>| {
            (0..item % 5).for_each(|part| _ = outbox.send((item, part), 1 << 20))
        };
        in_order(0..500, threads, work, |result| {
            taken.push(result);
            true
        });
        assert_eq!(taken, Vec::from_iter((0..500).flat_map(|item| (0..item % 5).map(move |part| (item, part)))));
    }
}

#[test]
fn endless_work_stops_when_its_results_are_refused() {
    let begun = AtomicUsize::new(0);
    let mut taken = 0;
    let work = |item: usize, outbox: &Outbox<'_, usize>| {
        begun.fetch_add(1, Ordering::Relaxed);
        outbox.send(item, 1 << 20);
    };
    in_order(0.., 4, work, |item| {
        taken += 1;
        item < 9
    });
    assert_eq!(taken, 10);
    assert!(begun.into_inner() < 100);
}

#[test]
fn a_mistake_in_the_settings_gets_its_line_and_cause() {
    for (text, start) in [
        ("\nexlude = []", "line 2: unknown field `exlude`"),
        ("ignore = [\n'bom',\n'escapd']", "line 3: unknown kind of finding 'escapd'; did you mean escaped?"),
        ("[encodings]\nold.txt = 'cp1250'", "line 2: expected \"PATTERN\""),
        ("deny = 'bom'", "line 1: invalid type"),
        ("version = 2\nnovelty = 1", "line 1: this release reads version 1"),
        ("\n\nexclude = ['a[']", "line 3: error parsing glob 'a['"),
        ("[encodings]\n'a' = 'cp1250'\n'b' = 'cp9'", "line 3: unknown encoding 'cp9'"),
    ] {
        let message = Project::parse(text).err().unwrap();
        assert!(message.starts_with(start), "{message}");
    }
    assert!(Project::parse("\u{FEFF}version = 1\r\n\r\ndeny = ['BOM']\r\n").is_ok());
}

/// The sure new name of the first, in a folder with the rest.
fn renamed(names: &[OsString]) -> Option<String> {
    let faults = FolderNames::of(names.to_vec(), &Scope::default()).faults(&names[0], None, || None);
    repaired_name(&names[0], faults.iter().filter(|fault| fault.is_sure))
}

#[test]
fn garbled_names_are_repaired_and_undamaged_ones_are_not() {
    let of = |names: &[&str]| renamed(&Vec::from_iter(names.iter().map(OsString::from)));
    assert_eq!(of(&["ÃœbersichtsplÃ¤ne.pdf", "Größe.txt"]).unwrap(), "Übersichtspläne.pdf");
    assert_eq!(of(&["Größe.txt", "ÃœbersichtsplÃ¤ne.pdf"]), None);
    assert_eq!(of(&["cafe\u{301}.txt"]).unwrap(), "café.txt");
    assert_eq!(of(&["\u{200B}.."]), None);
}

#[cfg(unix)]
#[test]
fn a_short_legacy_name_follows_the_others_in_its_folder() {
    use std::os::unix::ffi::OsStringExt;
    let name =
        |text: &str, encoding: &str| OsString::from_vec(encoding.parse::<Encoding>().unwrap().encode(text).unwrap());
    let polish =
        ["łąka.jpg", "Sprawozdanie z działalności spółki.doc", "zdjęcia ze ślubu.zip"].map(|it| name(it, "cp1250"));
    assert_eq!(renamed(&polish[..1]), None);
    assert_eq!(renamed(&polish).unwrap(), "łąka.jpg");
    let stranger = name("Отчёт за первый квартал.txt", "cp866");
    assert_eq!(renamed(&[&[stranger], &polish[..]].concat()).unwrap(), "Отчёт за первый квартал.txt");
}
