//! The files of the example `tour`. The text is read as it is, and its words are written over the
//! numbers of a sound file.
#![no_main]

#[path = "../../examples/tour/towns.rs"]
mod towns;

use towns::Towns;

const SQUARE: &str = "4  0 10 14 10  10 0 10 14  14 10 0 10  10 14 10 0  0 99  0 30  0 15  40 50";

/// Tries every way to finish a trip. What the search prunes by must allow each that is on time.
fn can_finish(towns: &Towns, town: usize, time: i64, unvisited: u128) -> bool {
    let stops = if unvisited == 0 { 1 } else { unvisited };
    let mut is_possible = false;
    for next in (0..towns.windows.len()).filter(|next| stops >> next & 1 == 1) {
        let (road, window) = (towns.times[town][next], &towns.windows[next]);
        let arrival = window.opens.max(time + road);
        if arrival <= window.closes
            && (next == 0 || can_finish(towns, next, arrival, unvisited ^ 1 << next))
        {
            assert!(towns.shortest_roads_in()[next] <= road);
            is_possible = true;
        }
    }
    assert!(!is_possible || !towns.deadlines()[town].misses_any(time, unvisited | 1));
    is_possible
}

fn check(text: &str) {
    let towns = match Towns::parse(text) {
        Ok(towns) => towns,
        Err(cause) => {
            let has_no_line = cause.starts_with("too few") || cause.ends_with("found nothing");
            return assert!(has_no_line || cause.starts_with("line "), "{cause}");
        }
    };
    let show = |number| towns.display(number);
    let mut words = vec![towns.windows.len().to_string()];
    words.extend(towns.times.concat().into_iter().map(show));
    words.extend(towns.windows.iter().flat_map(|window| [window.opens, window.closes].map(show)));
    Towns::parse(&words.join(" ")).unwrap();
    if towns.windows.len() <= 5 {
        can_finish(&towns, 0, towns.windows[0].opens, (1 << towns.windows.len()) - 2);
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    check(text);
    let mut words = Vec::from_iter(SQUARE.split_whitespace());
    let len = words.len();
    for edit in text.split(' ') {
        let mut letters = edit.chars();
        let place = letters.next().map_or(0, |letter| letter as usize % len);
        words[place] = letters.as_str();
    }
    check(&words.join(" "));
});
