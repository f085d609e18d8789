//! Every built-in lesson played to its end, and the way in and out of lessons.

use super::{Driver, NOTE};
use crate::codec::encoding::samples::test_size;
use crate::teach::answer::Answer;
use crate::teach::lesson::{Check, HelpLevel, Lesson, StepAttempt, built_in};
use crate::tui::commands::lesson::start_lessons;
use crate::tui::input::event::{ClickTarget, InputEvent};
use crate::tui::inspector::TerminalRequest;
use crate::view::lesson::step_lines;

fn learning(lesson: &Lesson) -> Driver {
    let mut driver = Driver::new("");
    start_lessons(&mut driver.app, Some(lesson.clone()));
    driver
}

fn built_in_named(name: &str) -> Driver {
    learning(built_in().iter().find(|lesson| lesson.name == name).unwrap())
}

fn is_done(driver: &mut Driver) -> bool {
    driver.screen();
    driver.app.course.active_step.as_ref().unwrap().attempt.is_done
}

#[test]
fn every_task_can_be_done_and_is_not_done_already() {
    for lesson in built_in().iter().step_by(test_size(3, 1)) {
        let mut driver = learning(lesson);
        for step in &lesson.steps {
            let task = step.task.as_ref().unwrap();
            assert!(!is_done(driver.sees(&step.title)), "{}", step.title);
            let solution = task.solution().unwrap();
            match &task.check {
                Check::Goal(goal) => driver.press(&solution).press(if goal.pane.is_some() { "Esc" } else { "" }),
                Check::Answer(_) => driver.press("Enter").send(InputEvent::Paste(solution)).press("Enter"),
            };
            assert!(is_done(&mut driver), "{}", driver.screen());
            driver.press("Enter");
        }
        driver.sees("That was the last step").sees(&"●".repeat(lesson.steps.len()));
    }
}

#[test]
fn every_step_fits_a_projector() {
    for step in built_in().iter().flat_map(|lesson| &lesson.steps) {
        let rows = |is_done, help| {
            let mut attempt = StepAttempt::default();
            (attempt.is_done, attempt.help) = (is_done, help);
            step_lines(step, &attempt, 78).concat().len()
        };
        assert!(rows(false, HelpLevel::Nothing) <= 7 && rows(true, HelpLevel::Nothing) <= 7, "{}", step.title);
        assert!(rows(false, HelpLevel::Hint) <= 8 && rows(false, HelpLevel::Solution) <= 8, "{}", step.title);
        let unwrapped = step.say.to_string();
        assert!(unwrapped.lines().all(|row| !row.starts_with(' ') || row.chars().count() <= 78), "{}", step.title);
    }
}

#[test]
fn screens() {
    insta::assert_snapshot!("menu", Driver::new(NOTE).press("L Down Right Down").screen());
    let mut driver = built_in_named("utf-8");
    insta::assert_snapshot!("wrong_answer", driver.press("PgDn PgDn Enter C3E9 Enter").screen());
    insta::assert_snapshot!("picker", built_in_named("mojibake").press("e 125").screen());
}

#[test]
fn help_comes_by_degrees() {
    let mut driver = built_in_named("byte-order");
    driver.press("Enter little Enter").sees("Type bytes in hex").press("Esc").sees("H hint");
    driver.press("H").sees("Hint: Reverse").press("H").sees("The answer: 05 01 00 00");
    driver.press("Enter 0x05,0x01,0x00,0x00 Enter").sees("Right, but you looked it up");
    driver.press("Enter Enter").sees("Not done yet").press("H").sees("Press: E");
}

#[test]
fn a_wrong_answer_keeps_the_prompt_open() {
    let mut driver = built_in_named("byte-order");
    driver
        .press("Enter 00000105 Enter")
        .sees("The bytes are in the other order")
        .press("05010000 Enter")
        .sees("✓ Right.");
    assert_eq!(driver.bytes(), [0, 0, 1, 5]);
}

#[test]
fn no_view_shows_the_answer_of_an_open_question() {
    let mut asked = 0;
    for lesson in built_in().iter().skip(test_size(1, 0)).step_by(test_size(3, 1)) {
        let mut driver = learning(lesson);
        driver.size = (160, 48);
        for step in &lesson.steps {
            let answer = step.answer_key().map(|key| &key.answer);
            let is_covered =
                |answer: &&Answer| !matches!(answer, Answer::Number(_) | Answer::Words(_) | Answer::Choice { .. });
            let shown = answer.filter(is_covered).map(Answer::to_string);
            for keys in
                ["", "w", "w Tab", "w Tab", "G Tab", "Left Tab", "y", "m", "M"].iter().filter(|_| shown.is_some())
            {
                let screen = driver.press(keys).screen();
                let (_, inspector) = screen.split_once("for this lesson").unwrap();
                let below_the_ruler = inspector.splitn(3, '\n').last().unwrap();
                let answer = shown.as_deref().unwrap();
                let is_whole = |(at, _)| !below_the_ruler[at + answer.len()..].starts_with(char::is_alphanumeric);
                assert!(!below_the_ruler.match_indices(answer).any(is_whole), "{screen}");
                asked += 1;
            }
            driver.press("PgDn");
        }
    }
    assert!(asked > test_size(20, 60));
}

#[test]
fn one_byte_has_many_readings_in_a_small_window() {
    built_in_named("code-pages").press("PgDn PgDn c").sees("£5").sees("Ł5").sees("Ј5").sees("μ5");
}

#[test]
fn a_preview_meets_no_goal_and_a_reset_brings_the_bytes_back() {
    let mut driver = built_in_named("mojibake");
    assert!(!is_done(driver.press("e windows-1252 Esc")));
    assert_eq!(driver.press("x x r").bytes(), "café".as_bytes());
}

#[test]
fn the_users_file_and_edits_wait_for_them() {
    let mut driver = Driver::new(NOTE);
    let before = driver.press("3 w x E").screen();
    driver.press("L Enter x x 4 Space L Down Enter").sees("toy").press("q");
    assert_eq!(driver.screen(), before);
    assert_eq!(driver.press("u").bytes(), NOTE);

    driver.press("x L Enter Ctrl-C").sees("Quit and lose the unsaved edits?");
    assert_eq!(driver.app.take_requests(), []);
}

#[test]
fn quitting_ends_the_program_when_it_was_started_to_learn() {
    for keys in ["q", "L q", "Enter Ctrl-C"] {
        assert_eq!(built_in_named("sizes").press(keys).app.take_requests(), [TerminalRequest::Quit], "{keys}");
    }
}

#[test]
fn a_teachers_lesson_joins_the_menu_and_survives_any_window() {
    let step = format!("[[step]]\ntitle = \"\\u001B[2J\"\nhex = ''\nsay = '{}'\n", "Many words. ".repeat(300));
    let lesson = Lesson::read("mine.toml", format!("format = 1\ntitle = 'Mine'\n{}", step.repeat(30)).as_bytes());
    let mut driver = learning(&lesson.unwrap());
    driver.sees("⎋[2J").sees("a taller window shows the rest").press("Enter L").sees("17 Mine").sees("2/30");
    let third_step = InputEvent::Click(ClickTarget::Item(built_in().len() + 1 + 2));
    driver.send(third_step.clone()).send(third_step).sees("Mine 3/30");
    for size in [(0, 0), (1, 1), (7, 30), (30, 7), (45, 12), (200, 60)] {
        let mut other = built_in_named("utf-32");
        driver.size = size;
        other.size = size;
        for keys in ["Space", "L", "Right", "G", "Enter", "3", "e", "Esc", "H", "Enter"] {
            assert_eq!(driver.press(keys).screen().lines().count(), other.press(keys).screen().lines().count());
        }
    }
}

fn own_lesson(steps: &str) -> Driver {
    learning(&Lesson::read("mine.toml", format!("format = 2\ntitle = 'Mine'\n{steps}").as_bytes()).unwrap())
}

fn solved_steps(driver: &Driver) -> Vec<bool> {
    driver.app.course.lessons[driver.app.course.active_step.as_ref().unwrap().index].done.clone()
}

#[test]
fn an_answer_can_be_typed_without_enter_first() {
    built_in_named("utf-8").press("PgDn PgDn c3 Space a9").sees("Your answer: c3 a9").press("Enter").sees("✓ Right.");
    built_in_named("utf-8").press("PgDn PgDn Space Space").sees("3/7").sees("Your answer:");
    built_in_named("utf-8").press("PgDn PgDn").paste("11000011 10101001").press("Enter").sees("✓ Right.");
}

#[test]
fn paging_works_while_an_answer_is_typed() {
    built_in_named("utf-8").press("PgDn Enter 2 PgDn").sees("3/7").press("Enter C3 PgUp").sees("2/7");
    built_in_named("byte-order").press("PgDn PgDn PgDn Enter C4 PgDn Down").sees("Lessons").lacks("Your answer");
}

#[test]
fn neither_copying_nor_the_header_shows_a_covered_answer() {
    let mut driver = own_lesson(
        "[[step]]\ntitle = 'S'\ntext = 'żółw'\nsay = 'Hm.'\nask = 'How many bytes?'\nanswer = { number = 7 }",
    );
    driver.lacks("7 B").lacks("0x07").press("y").lacks("Copy").sees("That could show the answer");
    driver
        .press("7 Space bits Enter")
        .sees("asks for bytes, not bits")
        .press("4 Enter")
        .sees("the number of code points");
    driver.press("7 Enter").sees("7 B");
}

#[test]
fn an_answer_that_was_looked_up_is_not_solved() {
    let mut driver = built_in_named("byte-order");
    driver.press("H H PgDn PgUp 05010000 Enter").sees("it does not count");
    driver.press("Enter H E Enter H 3DD8A9DC Enter").sees("✓ Right.");
    assert_eq!(solved_steps(&driver), [false, true, true, false]);
}

#[test]
fn the_keys_of_the_solution_work_after_a_mistake() {
    let mut driver = built_in_named("bytes");
    driver.press("Right x H").sees("Press: Right Right Right Right").press("Right Right Right Right").sees("✓ Done.");
}

#[test]
fn passing_over_a_place_does_not_find_it() {
    let mut driver = built_in_named("bytes");
    driver.press("Right Right Right Right Right").lacks("✓ Done.");
    assert!(!solved_steps(&driver)[0]);
    assert!(solved_steps(driver.press("Left Enter"))[0]);
}

#[test]
fn presents_slides_choices_and_a_diagram_by_rows() {
    let mut driver = own_lesson(
        r#"
        [[step]]
        title = "Welcome"
        say = "Text is **bytes**.\n\nToday:\n  one\n  two"
        [[step]]
        title = "A vote"
        say = "Think first."
        ask = "Which has no byte order?"
        choices = ["UTF-8", "UTF-16"]
        answer = { choice = "UTF-8" }
        mistakes = [{ answer = "UTF-16", reply = "Its units have two bytes." }]
        [[step]]
        title = "By rows"
        text = "ą"
        say = "Watch."
        reveal = true
        "#,
    );
    insta::assert_snapshot!("slide", driver.press("x e").screen());
    driver
        .press("Space")
        .sees("a) UTF-8")
        .press("b Enter")
        .sees("Its units have two bytes.")
        .press("a Enter")
        .sees("✓ Right.");
    driver.press("Enter").sees("bytes").lacks("11000100").press("PgDn").sees("11000100").lacks("payload");
    driver.press("PgDn PgDn PgDn PgDn").sees("value").sees("3/3").press("V").lacks("11000100");
}

#[test]
fn a_wide_screen_has_the_outline_and_the_earlier_steps() {
    let mut driver = built_in_named("utf-8");
    driver.size = (160, 48);
    driver.press("PgDn PgDn").sees("▸ Filling a template").sees("Step 2: The four templates");
}

#[test]
fn saves_the_screen_as_a_picture() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("picture.svg");
    let mut driver = Driver::new("<b>ą日&");
    let screen = driver.press("e").screen();
    driver.press("Ctrl-P Ctrl-U").paste(path.to_str().unwrap()).press("Enter");
    let svg = std::fs::read_to_string(path).unwrap();
    let document = roxmltree::Document::parse(&svg).unwrap();
    let drawn = document.descendants().filter(|node| node.has_tag_name("text")).filter_map(|node| node.text());
    assert_eq!(String::from_iter(drawn).replace(' ', ""), screen.replace([' ', '\n'], ""));
}
