//! Music tags, DBF tables and databases, and the fields of binary files.

use serde_json::json;

use crate::support::{Scratch, encoded, run};

/// Returns an MP3 file whose tag has windows-1251 in frames that declare ISO-8859-1.
pub fn song() -> Vec<u8> {
    song_of(["Осенняя песня", "Городской оркестр", "Дорога в лес"], "cp1251")
}

fn song_of([title, artist, album]: [&str; 3], encoding: &str) -> Vec<u8> {
    let frame = |id: &str, text: &str| {
        let text = encoded(text, encoding);
        [id.as_bytes(), &[0, 0, 0, text.len() as u8 + 1, 0, 0, 0], &text].concat()
    };
    let frames = [frame("TIT2", title), frame("TPE1", artist), frame("TALB", album)];
    let frames = frames.concat();
    [&b"ID3\x03\0\0\0\0\0"[..], &[frames.len() as u8], &frames, b"\xFF\xFB\x90\x00", &[0x55; 400]].concat()
}

/// Returns a DBF table in IBM866 that names no code page.
pub fn table() -> Vec<u8> {
    table_of(&["Нижний Новгород", "Екатеринбург", "Великие Луки"], "cp866")
}

fn table_of(towns: &[&str], encoding: &str) -> Vec<u8> {
    let mut bytes = vec![0; 65];
    bytes[..12].copy_from_slice(&[3, 124, 1, 1, towns.len() as u8, 0, 0, 0, 65, 0, 16, 0]);
    bytes[32..49].copy_from_slice(b"TOWN\0\0\0\0\0\0\0C\0\0\0\0\x0F");
    bytes[64] = b'\r';
    for town in towns {
        bytes.extend(encoded(&format!(" {town:15}"), encoding).into_iter().take(16));
    }
    bytes
}

#[test]
fn dump_prints_the_selected_fields_of_a_file_or_a_pipe() {
    let args = ["dump", "--view", "fields", "--json", "-s", "21", "-l", "1"];
    let piped = run(&args, song()).records();
    let title = json!({
        "offset": 21, "length": 13, "path": ["ID3v2.3", "TIT2", "title"], "kind": "text", "value": "Îñåííÿÿ ïåñíÿ",
        "meaning": "text in ISO-8859-1", "encoding": "ISO-8859-1",
        "likelier": {"encoding": "windows-1251", "text": "Осенняя песня"},
    });
    assert_eq!(piped.last(), Some(&title));

    let scratch = Scratch::new();
    let path = scratch.file("song.mp3", song());
    assert_eq!(scratch.run(&[&args[..], &[&path]].concat()).records(), piped);
    assert_eq!(scratch.run(&[&args[..], &[&path, "-e", "cp1251"]].concat()).records()[2]["value"], "Осенняя песня");
}

#[test]
fn dump_shows_the_text_of_a_field_safely_and_names_an_unknown_format() {
    let shown = run(&["dump", "--view", "fields"], b"\x1F\x8B\x08\x08\0\0\0\0\0\x03a\x1B[2J\0\x03\0\0\0\0\0\0\0\0\0");
    assert!(shown.text().contains("[2J") && !shown.text().contains('\x1B'), "{}", shown.text());
    let unknown = run(&["dump", "--view", "fields"], "plain text");
    assert!(unknown.code == 2 && unknown.stderr.contains("not a format whose fields are known"), "{}", unknown.stderr);
}

/// Returns a database with mojibake in two values. One of them would equal a third once it is repaired.
#[cfg(feature = "sqlite")]
pub fn database() -> Vec<u8> {
    let scratch = Scratch::new();
    let sql = "PRAGMA synchronous = OFF; CREATE TABLE customer (name TEXT UNIQUE);
               INSERT INTO customer VALUES ('JosÃ© MÃ¼ller'), ('RenÃ©e'), ('Renée')";
    rusqlite::Connection::open(scratch.path("shop.db")).unwrap().execute_batch(sql).unwrap();
    scratch.read("shop.db")
}

#[test]
#[cfg(feature = "sqlite")]
fn a_read_only_database_is_only_repaired_once_it_is_writable() {
    let scratch = Scratch::new();
    let path = scratch.file("shop.db", database());
    let writable = std::fs::metadata(&path).unwrap().permissions();
    let mut read_only = writable.clone();
    read_only.set_readonly(true);
    std::fs::set_permissions(&path, read_only).unwrap();
    let refused = scratch.run(&["fix", "-w", &path]);
    assert!(refused.code == 2 && refused.stderr.contains("read-only"), "{}", refused.stderr);
    assert_eq!(scratch.read("shop.db"), database());

    std::fs::set_permissions(&path, writable).unwrap();
    assert!(scratch.run(&["fix", "-w", &path]).stderr.contains("constraint"));
    let left = scratch.run(&["check", "--json", &path]).records();
    assert_eq!(Vec::from_iter(left.iter().map(|it| &it["part"])), [&json!(["customer.name, row 2"])]);
}

#[test]
fn an_id3v1_title_that_ends_in_half_a_character_is_repaired() {
    let mut file = [&b"\xFF\xFB\x90\x00"[..], &[0x55; 400], b"TAG"].concat();
    for text in ["1在很久很久以前的一个小村庄里住着", "城市乐队", "远方的来信"] {
        file.extend(encoded(text, "gbk").into_iter().chain([0; 30]).take(30));
    }
    file.extend([0; 35]);
    let repaired = run(&["fix"], &file).stdout;
    assert!(repaired.ends_with(&file));
    let fields = run(&["dump", "--view", "fields", "--json"], &repaired).records();
    let title = fields.iter().find(|field| field["path"] == json!(["ID3v2.3", "TIT2", "title"])).unwrap();
    assert_eq!(title["value"], "1在很久很久以前的一个小村庄里");
}

#[test]
fn the_text_of_an_image_is_checked_and_never_written() {
    let image = |text: &str| {
        let data = format!("iTXtTitle\0\0\0\0\0{text}");
        [&b"\x89PNG\r\n\x1A\n\0\0\0"[..], &[data.len() as u8 - 4], data.as_bytes(), b"CRC!\0\0\0\0IENDCRC!"].concat()
    };
    let checked = run(&["check"], image("GrÃ¼ÃŸe aus KÃ¶ln"));
    assert!(checked.code == 1 && checked.text().contains("Grüße aus Köln"), "{}", checked.text());
    assert!(checked.text().contains("ExifTool"), "{}", checked.text());
    assert_eq!(run(&["check"], image("<?xpacket begin='\u{FEFF}'?><x>Köln</x>")).code, 0);

    let scratch = Scratch::new();
    assert_eq!(scratch.run(&["fix", "-w", &scratch.file("a.png", image("GrÃ¼ÃŸe aus KÃ¶ln"))]).code, 2);
    assert_eq!(scratch.read("a.png"), image("GrÃ¼ÃŸe aus KÃ¶ln"));
}

#[test]
fn the_index_of_a_shapefile_is_not_taken_for_utf_32() {
    let numbers =
        [9994, 0, 0, 0, 0, 0, 250_u32].into_iter().chain((50..1500).step_by(14).flat_map(|offset| [offset, 10]));
    let detected = run(&["detect", "--json"], Vec::from_iter(numbers.flat_map(u32::to_be_bytes))).records();
    assert_eq!(detected[0]["binary"], true);
}

#[test]
fn a_japanese_cell_that_is_utf_8_by_chance_is_left() {
    let scratch = Scratch::new();
    scratch.file("a.cpg", "EUC-JP");
    let towns = [
        "さいたま市",
        "東京都千代田区",
        "北海道札幌市",
        "つくば市",
        "いわき市",
        "ひたちなか市",
        "その他の町",
        "えびの市",
        "Kobe 他.",
    ];
    let checked = scratch.run(&["check", &scratch.file("a.dbf", table_of(&towns, "euc-jp"))]);
    assert_eq!(checked.code, 0, "{}", checked.text());
}

#[test]
fn a_frame_that_could_be_latin_1_follows_the_other_frames() {
    let texts = ["Ayrılık", "Yağmurlu Akşamın Şarkısı", "Dağların Ardındaki Işık"];
    let repaired = run(&["fix"], song_of(texts, "cp1254")).stdout;
    let fields = run(&["dump", "--view", "fields", "--json"], repaired).records();
    let shown = fields.iter().filter(|field| field["kind"] == "text").map(|field| field["value"].as_str().unwrap());
    assert_eq!(Vec::from_iter(shown), texts);
}

#[test]
fn a_frame_that_reads_better_in_latin_1_is_left() {
    // windows-1250 has Ĺ where ISO-8859-1 has Å.
    let song = song_of(["Jesienna piosenka o miłości", "Ĺsa", "Listy znad Wisły część piąta"], "cp1250");
    let fields = run(&["dump", "--view", "fields", "--json"], run(&["fix"], song).stdout).records();
    let shown = fields.iter().filter(|field| field["kind"] == "text").map(|field| field["value"].as_str().unwrap());
    assert_eq!(Vec::from_iter(shown), ["Jesienna piosenka o miłości", "Åsa", "Listy znad Wisły część piąta"]);
}

#[test]
fn strings_lists_the_cells_of_a_table() {
    let scratch = Scratch::new();
    let records = scratch.run(&["strings", "--json", &scratch.file("towns.dbf", table())]).records();
    let texts = Vec::from_iter(records.iter().map(|record| record["text"].as_str().unwrap()));
    assert_eq!(texts, ["TOWN", "Нижний Новгород", "Екатеринбург", "Великие Луки"]);
}

#[cfg(feature = "sqlite")]
#[test]
fn values_that_sql_depends_on_are_left_and_not_counted_as_repaired() {
    let scratch = Scratch::new();
    let database = rusqlite::Connection::open(scratch.path("a.db")).unwrap();
    let sql = "PRAGMA synchronous = OFF;
        CREATE TABLE t (city UNIQUE CHECK (city != 'x' || 'NÃ®mes'));
        INSERT INTO t VALUES ('KÃ¶ln'), ('NÃ®mes'), ('ZÃ¼rich'), ('MÃ¡laga'), ('MÃ¼nchen'), ('München'), ('BesanÃ§on');
        CREATE VIEW v AS SELECT * FROM t WHERE city = 'KÃ¶ln';
        CREATE INDEX i ON t (city) WHERE city = 'ZÃ¼rich';
        CREATE TRIGGER g AFTER INSERT ON t WHEN new.city = 'MÃ¡laga' BEGIN SELECT 1; END;";
    database.execute_batch(sql).unwrap();
    let ran = scratch.run(&["fix", "-w", "a.db"]);
    for line in ["repaired 1 mojibake in 1 value", "left 4 values, since the SQL", "left 1 value, since the repaired"] {
        assert!(ran.stderr.contains(line), "{}", ran.stderr);
    }
    let all = "SELECT group_concat(city) FROM (SELECT city FROM t ORDER BY rowid)";
    let cities: String = database.query_row(all, [], |row| row.get(0)).unwrap();
    assert_eq!(cities, "KÃ¶ln,NÃ®mes,ZÃ¼rich,MÃ¡laga,MÃ¼nchen,München,Besançon");
}

#[cfg(feature = "sqlite")]
#[test]
fn a_diff_leaves_out_the_repairs_that_a_database_would_decline() {
    let scratch = Scratch::new();
    let sql =
        "CREATE TABLE town (name UNIQUE); INSERT INTO town VALUES ('Köln'), ('KÃ¶ln'), ('MÃ¼nchen'), ('NÃ¼rnberg');";
    rusqlite::Connection::open(scratch.path("a.db")).unwrap().execute_batch(sql).unwrap();
    let before = scratch.read("a.db");

    let ran = scratch.run(&["fix", "--diff", "a.db"]);
    assert_eq!(Vec::from_iter(ran.text().lines().filter(|line| line.starts_with('+'))), ["+München", "+Nürnberg"]);
    assert!(ran.stderr.contains("would repair 2 mojibake in 2 values"), "{}", ran.stderr);
    assert!(ran.stderr.contains("left 1 value, since the repaired text would break a constraint"), "{}", ran.stderr);
    assert_eq!((ran.code, scratch.read("a.db")), (1, before));

    scratch.run(&["fix", "-w", "a.db"]);
    let ran = scratch.run(&["fix", "--diff", "a.db"]);
    assert_eq!((ran.code, ran.text()), (0, ""));
}
