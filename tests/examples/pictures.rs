//! `--dot` and `--plot`.

use crate::program::*;

/// Signs that would end a DOT string, or open a tag or an entity.
const HOSTILE: [&str; 4] = ["\"]", "\\N\\", "<script>", "&lt\u{1}"];

fn hostile_rows() -> String {
    let [a, b, c, d] = HOSTILE;
    format!("'{a} {b} {c} {d}' '{a} {c} {d} {b}'")
}

/// The text of each `<text>` element, from an SVG that is well formed and holds only drawing.
fn texts(svg: &str) -> Vec<String> {
    assert!(!svg.contains(|letter: char| letter.is_control() && letter != '\n'));
    let (mut open, mut texts) = (Vec::new(), Vec::new());
    for piece in svg.split('<').skip(1) {
        let (tag, text) = piece.split_once('>').unwrap();
        let name = tag.split(' ').next().unwrap();
        if let Some(closed) = name.strip_prefix('/') {
            assert_eq!(open.pop(), Some(closed));
            continue;
        }
        assert!(["svg", "rect", "polyline", "line", "circle", "text"].contains(&name), "{tag}");
        open.extend((!tag.ends_with('/')).then_some(name));
        if name == "text" {
            let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&amp;", "&")];
            let known: usize = entities.iter().map(|(name, _)| text.matches(name).count()).sum();
            assert_eq!(text.matches('&').count(), known, "{text}");
            let unescape = |text: String, (name, letter)| text.replace(name, letter);
            texts.push(entities.into_iter().fold(text.trim().to_owned(), unescape));
        }
    }
    assert!(svg.starts_with("<svg") && open.is_empty());
    texts
}

/// The statements of `dot` that draw a state.
fn states(dot: &str) -> Vec<&str> {
    dot.lines().filter(|line| line.contains("[label=") && !line.contains(" -> ")).collect()
}

#[test]
fn dot_marks_the_printed_path_and_keeps_to_its_cap() {
    let scratch = Scratch::new("dot");
    let line = "perestanovka 123456 645321 --method bfs";
    let ended = scratch.feed(&format!("{line} --dot search.dot --dot-states 20"), "");
    assert_eq!(ended.quiet_lines(), run(line).quiet_lines());
    let dot = scratch.read("search.dot");
    let (marked, plain): (Vec<_>, Vec<_>) =
        states(&dot).into_iter().partition(|state| state.contains("penwidth"));
    let marked: Vec<_> = marked.iter().map(|state| state.split('"').nth(1).unwrap()).collect();
    let printed: Vec<_> = ended.lines(0)[1..].iter().map(|line| &line[..6]).collect();
    assert_eq!(marked, printed);
    assert!((15..20).contains(&plain.len()) && dot.contains("cut at 20 states"), "{dot}");
}

#[test]
fn every_method_and_outcome_gives_a_graph() {
    let scratch = Scratch::new("graphs");
    for method in METHODS {
        for rows in ["1234 1342", "1234 2134", "1234 1234"] {
            let line = format!("perestanovka {rows} --method {method} --dot {method}");
            assert_eq!(scratch.feed(&line, "").status, 0);
            let dot = scratch.read(method);
            assert!(dot.starts_with("digraph") && dot.ends_with("}\n"), "{line}: {dot}");
            assert!(states(&dot)[0].contains("\"1234\""), "{line}: {dot}");
        }
    }
}

#[test]
fn hostile_signs_stay_text_in_dot() {
    let scratch = Scratch::new("hostile-dot");
    let ended = scratch.feed(&format!("perestanovka {} --dot out", hostile_rows()), "");
    assert_eq!(ended.lines(0)[..2], ["distance 1", &HOSTILE.join(" ")]);
    let label = "[label=\"\\\"] \\\\N\\\\ <script> &amp;lt\u{fffd}\",";
    assert!(states(&scratch.read("out"))[0].contains(label));
}

#[test]
fn hostile_signs_stay_text_in_plots() {
    let scratch = Scratch::new("hostile-plot");
    let shown = HOSTILE.join(" ").replace('\u{1}', "\u{fffd}");
    for line in [
        format!("compare perestanovka {}", hostile_rows()),
        format!("census moves --start '{}' --move '(0 1)'", HOSTILE.join(" ")),
    ] {
        assert_eq!(scratch.feed(&format!("{line} --plot out"), "").status, 0);
        let texts = texts(&scratch.read("out"));
        assert!(texts.iter().any(|text| text.contains(&shown)), "{texts:?}");
    }
}

#[test]
fn the_fronts_have_a_line_a_method() {
    let scratch = Scratch::new("fronts");
    let line = "compare perestanovka 123456 645321 --method bfs,dfs,bidirectional --plot out";
    assert_eq!(scratch.feed(line, "").status, 0);
    let svg = scratch.read("out");
    assert!(texts(&svg).ends_with(&["bfs", "dfs", "bidirectional"].map(String::from)));
    // Each has a stroke in the legend too.
    assert_eq!(svg.matches("stroke-width=\"2\"").count(), 2 * 3);
}

#[test]
fn the_distribution_has_a_dot_a_layer_even_when_stopped() {
    let scratch = Scratch::new("distribution");
    for (flags, status, layers, title) in [
        ("", 0, 6, "5 pancakes: 120 states"),
        ("--depth 2", 3, 3, "5 pancakes: 17 states before it was stopped"),
    ] {
        let ended = scratch.feed(&format!("census pancake 5 --plot out {flags}"), "");
        let svg = scratch.read("out");
        assert_eq!((ended.lines(status).len(), svg.matches("<circle").count()), (layers, layers));
        assert!(texts(&svg).iter().any(|text| text == title), "{svg}");
    }
}

#[test]
fn a_picture_that_cannot_be_written_fails_after_the_results() {
    let scratch = Scratch::new("missing");
    for line in
        ["perestanovka 123 132 --dot", "compare eight 1234567x8 --plot", "census lrx 3 --plot"]
    {
        let ended = scratch.feed(&format!("{line} missing/out"), "");
        assert!(!ended.lines(1).is_empty());
        ended.assert_says("cannot write missing/out");
    }
}
