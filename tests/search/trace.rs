//! Traces, and their Graphviz source.

use crate::common::{Digraph, cases, seeded};
use crate::judge::methods;
use proptest::prelude::*;
use searchspace::heuristic::Blind;
use searchspace::*;

fn chain(moves: u32) -> Digraph {
    Digraph::new(moves as usize + 1, (0..moves).map(|state| (state, state + 1, 1)).collect())
}

fn label(line: &str) -> Option<usize> {
    line.split_once("[label=\"")?.1.split('"').next()?.parse().ok()
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn arrows_are_moves_and_the_path_is_marked(case in cases(0..3u64)) {
        let problem = Problem::many(&case.graph, case.starts.clone(), case.goals.clone()).traced(100);
        for (method, _) in methods(&Blind, &[0]) {
            let report = method.search(&problem);
            let dot = report.trace().unwrap().to_dot(|state| *state, |edge| *edge);
            let (arrows, states): (Vec<_>, Vec<_>) =
                dot.lines().filter(|line| label(line).is_some()).partition(|line| line.contains("->"));
            let mut marked = Vec::new();
            for arrow in arrows {
                let words: Vec<_> = arrow.split_whitespace().collect();
                let state = |word: &str| label(states[word.parse::<usize>().unwrap()]).unwrap() as u32;
                let (from, to, _) = case.graph.edges[label(arrow).unwrap()];
                prop_assert_eq!((state(words[0]), state(words[2])), (from, to), "{}", method);
                marked.extend(label(arrow).filter(|_| arrow.contains("penwidth")));
            }
            let mut moves = report.path().map_or(Vec::new(), |path| path.moves().to_vec());
            moves.sort();
            marked.sort();
            prop_assert_eq!(marked, moves, "{}", method);
        }
    }
}

#[test]
fn labels_stay_text() {
    let report = Bfs::new().search(&Problem::new(&chain(1), 0, 1).traced(10));
    let long = format!("\"{}\" + \"{}\"", "\\\"".repeat(1999), "\\\"".repeat(2));
    for (text, quoted) in [
        ("a\"]; 0 -> 1 [\"", r#""a\"]; 0 -> 1 [\"""#),
        ("\\N\\", r#""\\N\\""#),
        ("<b>&lt;</b>", r#""<b>&amp;lt;</b>""#),
        ("один\r\nдва\t\0", "\"один\\nдва \u{fffd}\""),
        (&"\"".repeat(2001), &long),
    ] {
        let dot = report.trace().unwrap().to_dot(|_| text, |_| text);
        assert_eq!(dot.matches(&format!("[label={quoted},")).count(), 3, "{dot}");
    }
}

#[test]
fn a_long_search_is_cut_and_thinned() {
    let chain = chain(20_000);
    let problem = Problem::new(&chain, 0, 20_000);
    assert!(Bfs::new().search(&problem).trace().is_none());
    for cap in [0, 5] {
        let report = Bfs::new().search(&problem.clone().traced(cap));
        let trace = report.trace().unwrap();
        let dot = trace.to_dot(|state| *state, |_| "");
        assert!(dot.contains(&format!("cut at {cap} states")));
        assert_eq!(dot.lines().filter_map(label).count(), 2 * cap);
        assert!(trace.fronts().iter().copied().eq((0..=20_000).step_by(8).map(|step| (step, 1))));
    }
}
