//! `grid`, on maps of a few cells.

use crate::program::{Ended, Scratch};
use std::fs;

const MAP: &str = "type octile\nheight 4\nwidth 6\nmap\n..G.@.\n.T..O@\nS..WWW\n...WWW\n";

/// Start, goal, and the answer.
const QUERIES: [([u8; 4], &str); 12] = [
    ([0, 0, 0, 0], "0.00000000"),
    ([2, 0, 3, 1], "1.41421356"),
    // Neither the tree's corners nor the water's may be cut.
    ([0, 0, 2, 2], "4.00000000"),
    ([2, 2, 3, 1], "2.00000000"),
    ([5, 3, 3, 2], "2.41421356"),
    ([2, 1, 5, 3], "unreachable"),
    ([5, 3, 2, 1], "unreachable"),
    ([3, 2, 2, 2], "unreachable"),
    ([0, 0, 5, 0], "unreachable"),
    ([1, 1, 0, 0], "unreachable"),
    ([0, 0, 1, 1], "unreachable"),
    ([1, 1, 1, 1], "unreachable"),
];

fn scenario() -> String {
    let lines = QUERIES.map(|([x, y, to_x, to_y], answer)| {
        let length = answer.parse().unwrap_or(0.0);
        format!("0\ta.map\t6\t4\t{x}\t{y}\t{to_x}\t{to_y}\t{length:.5}\n")
    });
    format!("version 1\n{}", lines.concat())
}

fn grid(scratch: &Scratch, map: &str, scenario: &str, flags: &str) -> Ended {
    fs::write(scratch.0.join("a.map"), map).unwrap();
    fs::write(scratch.0.join("a.scen"), scenario).unwrap();
    scratch.feed(&format!("grid a.map a.scen {flags}"), "")
}

#[test]
fn files_read_the_same_however_they_are_saved() {
    let scratch = Scratch::new("grid-forms");
    let forms: [fn(&str) -> String; 10] = [
        str::to_owned,
        |text| text.replace('\n', "\r\n"),
        |text| text.replace('\t', "  ").replace("a.map", "my maps/a.map"),
        |text| text.replace('\n', "\r"),
        |text| text.trim_end().to_owned(),
        |text| format!("\u{feff}{}", text.replace('\n', " \n\n")),
        |text| text.replace("version 1", "Version 1.0").replace("height", "Height"),
        |text| text.replace("version 1\n", ""),
        |text| text.replace("version 1\n", "").replace("map\t6\t4", "map"),
        |text| text.replace("version 1", "version 0").replace("a.map\t6\t4", "C:\\my maps\\A.map"),
    ];
    for form in forms {
        let ended = grid(&scratch, &form(MAP), &form(&scenario()), "");
        assert_eq!(ended.quiet_lines(), QUERIES.map(|query| query.1));
    }
    for (name, text) in [("a.map", MAP), ("a.scen", &scenario())] {
        let text = format!("\u{feff}{text}");
        let bytes: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        fs::write(scratch.0.join(name), bytes).unwrap();
    }
    assert_eq!(scratch.feed("grid a.map a.scen", "").quiet_lines(), QUERIES.map(|query| query.1));
}

#[test]
fn a_map_under_another_name_is_used_with_a_warning() {
    let ended = grid(&Scratch::new("grid-name"), MAP, &scenario().replace("a.map", "b.map"), "");
    assert_eq!(ended.lines(0), QUERIES.map(|query| query.1));
    ended.assert_says(r#"the scenario is for "b.map", not "a.map""#);
}

#[test]
fn no_step_cuts_a_corner_of_land() {
    let map = "type octile\nheight 2\nwidth 2\nmap\nW.\nWW\n";
    let ended = grid(&Scratch::new("grid-water"), map, "0 a.map 0 0 1 1 2", "");
    assert_eq!(ended.quiet_lines(), ["2.00000000"]);
}

#[test]
fn a_bad_line_is_named() {
    let scratch = Scratch::new("grid-faults");
    for (old, new, cause) in [
        (".T..O@", ".T..O", "a.map: line 6: the row has 5 cells, but the width is 6"),
        (".T..O@", ".T..O@.", "a.map: line 6: the row has 7 cells"),
        (".T..O@", ".T.?O@", "a.map: line 6: '?' in column 4"),
        ("height 4", "height 4000000000", "a.map: line 8: the map ends after 4 rows"),
        ("height 4", "height 3", "a.map: line 8: a row too many"),
        ("width 6\n", "", "a.map: line 3: `height` and `width` must come before"),
        ("octile", "hex", "a.map: line 1: the type must be `octile`"),
        ("4\t2\t0\t3", "4\t6\t0\t3", "a.scen: line 3: the start (6, 0) is off the map"),
        ("0\t3\t1\t", "0\t3\t-1\t", "a.scen: line 3: the goal (3, -1) is off the map"),
        (
            "6\t4\t5",
            "4\t6\t5",
            "a.scen: line 6: the query is for a map of 4x6, but this one is 6x4",
        ),
        ("\t1.41421", "", "a.scen: line 3: expected 9 fields"),
        ("1.41421\n", "1.41421\t", "a.scen: line 3: 18 fields"),
        ("a.map\t6\t4\t2\t0", "b.map\t6\t4\t2\t0", r#"line 3: the query is for the map "b.map""#),
        ("version 1", "version 2", "a.scen: line 1: version 2"),
    ] {
        let ended = grid(&scratch, &MAP.replace(old, new), &scenario().replace(old, new), "");
        ended.assert_refused(cause);
    }
}

#[test]
fn stats_name_the_lengths_that_differ() {
    let scratch = Scratch::new("grid-stats");
    grid(&scratch, MAP, &scenario(), "--stats").assert_says("12 of 12 agree");
    for right in ["2.41", "2.4", "2.414e0", "0.241e1"] {
        let ended = grid(&scratch, MAP, &scenario().replace("2.41421", right), "--stats");
        ended.assert_says("12 of 12 agree");
    }
    for wrong in ["2.4143", "2.42", "2.40", "2"] {
        let ended = grid(&scratch, MAP, &scenario().replace("2.41421", wrong), "--stats");
        ended.assert_says("line 6: 2.41421356, but the file says 2");
        ended.assert_says("11 of 12 agree");
    }
}

#[test]
fn the_plot_shows_the_costliest_query() {
    let scratch = Scratch::new("grid-plot");
    grid(&scratch, MAP, &scenario(), "--plot a.svg").quiet_lines();
    let svg = scratch.read("a.svg");
    assert!(svg.contains("Line 4, (0, 0) to (2, 2): 4.00000000"), "{svg}");
    assert!(svg.contains(r#"points="0.5,0.5 "#) && svg.contains("M3 2h3v1h-3z"), "{svg}");
    let unwritable = grid(&scratch, MAP, &scenario(), "--plot no/such/folder.svg");
    assert_eq!(unwritable.lines(1).len(), QUERIES.len());
}
