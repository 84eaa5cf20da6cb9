//! Methods that are chosen from a string.

use crate::common::Digraph;
use crate::judge::answer;
use searchspace::heuristic::Heuristic;
use searchspace::*;

type Guide = &'static (dyn Heuristic<Digraph> + Sync);

const GUIDE: Guide = &|&n: &u32| u64::from(n % 7) * 3;

fn parse(text: &str) -> Method {
    text.parse().unwrap()
}

#[test]
fn every_name_gives_the_searcher_of_that_name() {
    let graph = Digraph::random(30, 90, 1);
    let table = DistanceTable::builder(&graph, [0]).build().unwrap();
    assert_eq!(Method::names().count(), 16);
    for name in Method::names() {
        let builder = parse(name).with_heuristic(GUIDE).table(&table);
        let searcher = builder.allow_threads().allow_predecessors().build().unwrap();
        assert_eq!([searcher.to_string(), parse(name).to_string()], [name; 2]);
    }
}

#[test]
fn each_setting_reaches_the_searcher() -> Result<(), Error> {
    let beam = Beam::new(GUIDE).width(2)?;
    let cases: [(&str, &dyn Searcher<Digraph>); 14] = [
        ("astar", &AStar::new(GUIDE)),
        ("astar:weight=2.5", &AStar::new(GUIDE).weight(2.5)?),
        ("anytime-astar", &AnytimeAStar::new(GUIDE)),
        ("anytime-astar:weight=1.5", &AnytimeAStar::new(GUIDE).weight(1.5)?),
        ("beam", &Beam::new(GUIDE)),
        ("beam:width=2", &beam),
        ("beam:width=2,seed=5", &beam.seed(5)),
        ("beam:width=2,threads=2", &beam.threads(2)),
        ("bfs:threads=2", &Bfs::new().threads(2)),
        ("ida:threads=2", &IdaStar::new(GUIDE).threads(2)),
        ("ray", &Ray::guided(GUIDE)),
        ("ray:seed=3", &Ray::random(3)),
        ("multidirectional", &Multidirectional::new([20, 30])),
        ("beam:width=2,window=1", &beam.window(1)?),
    ];
    // A window shows only on a long way, and a seed only among ties.
    let chain = Digraph::new(2000, (0..1999).map(|n| (n, n + 1, 1)).collect());
    let graph = Digraph::random(200, 800, 2);
    for (text, expected) in cases {
        assert_eq!(parse(text).to_string(), text);
        let builder = parse(text).with_heuristic(GUIDE).waypoints([20, 30]).allow_predecessors();
        let searcher = builder.allow_threads().build().unwrap();
        assert_eq!(searcher.to_string(), expected.to_string());
        let problem = match text.contains("window") {
            true => Problem::new(&chain, 0, 1999),
            false => Problem::new(&graph, 0, 199),
        };
        let (report, expected) = (searcher.search(&problem), expected.search(&problem));
        assert_eq!(answer(&report), answer(&expected), "{text}");
        assert_eq!(report.stats().peak_bytes(), expected.stats().peak_bytes(), "{text}");
    }
    Ok(())
}

#[test]
fn case_spaces_and_order_do_not_matter() {
    for text in [" Beam: Seed = 1 , WIDTH=20\r\n", "beam:width=20:seed=1", "beam:width=20,seed=1,"]
    {
        assert_eq!(parse(text).to_string(), "beam:width=20,seed=1");
    }
    assert_eq!(format!("{:>5}", parse("bfs")), "  bfs");
}

#[test]
fn bad_text_is_refused_with_the_cause() {
    for (text, cause) in [
        ("", "unknown method \"\": expected bfs, dfs, ray,"),
        ("best:width=1", "unknown method \"best\""),
        ("dfs:threads=2", "dfs has no setting \"threads\": it takes none"),
        ("astar:width=5", "astar has no setting \"width\": it takes weight"),
        ("beam:width", "a whole number after \"width=\", found \"\""),
        ("bfs:threads=-1", "found \"-1\""),
        ("beam:width=1,width=1", "given twice"),
        ("beam:width=0", "at least 1"),
        ("beam:window=0", "at least 1"),
        ("astar:weight=nan", "a finite number"),
    ] {
        let error = text.parse::<Method>().unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn what_cannot_run_is_refused() {
    let refusal = |builder: SearcherBuilder<'_, Digraph, _>| builder.build().err().unwrap();
    for (text, need) in [
        ("bfs:threads=2", "allow_threads"),
        ("threaded-bfs", "allow_threads"),
        ("bidirectional", "allow_predecessors"),
        ("multidirectional", "allow_predecessors"),
        ("table", "distance table"),
    ] {
        let error = refusal(parse(text).with_heuristic(GUIDE)).to_string();
        assert!(error.starts_with(text) && error.contains(need), "{error}");
    }
}

#[test]
fn a_space_needs_no_heuristic_threads_or_predecessors() {
    let step = std::rc::Rc::new(1);
    let line = from_fn(|&n: &u8| [n.saturating_add(*step)]);
    for name in ["bfs", "dfs", "ray", "parallel-front", "dijkstra", "iddfs"] {
        let searcher = parse(name).without_heuristic().build().unwrap();
        assert_eq!(searcher.search(&Problem::new(&line, 0, 9)).path().unwrap().len(), 9);
    }
    for name in ["astar", "ida", "beam", "beam:threads=2"] {
        let built = parse(name).without_heuristic().build();
        let error = built.map(|it| it.search(&Problem::new(&line, 0, 9))).unwrap_err();
        assert!(parse(name).uses_heuristic() && error.to_string().contains("needs a heuristic"));
    }
}
