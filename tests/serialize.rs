//! The feature `serde`: the shapes that are written, and what is refused when read.

use searchspace::*;
use serde_json::{from_str, from_value, json, to_value};
use std::time::Duration;

#[test]
fn a_report_has_a_plain_shape() {
    let space = from_moves_fn(|&n: &u8| [('+', n.wrapping_add(2))]);
    let search = |goal, limits| Bfs::new().search(&Problem::new(&space, 0, goal).limits(limits));
    let report = search(4, Limits::new());
    let stats = report.stats();
    let expected = json!({
        "outcome": {"found": {
            "states": [0, 2, 4], "moves": ["+", "+"], "cost": 2,
            "has_fewest_moves": true, "has_least_cost": true,
        }},
        "stats": {
            "expanded": 2, "generated": 2, "goal_tests": 3, "peak_front": 1,
            "peak_bytes": stats.peak_bytes(), "seconds": stats.time().as_secs_f64(), "store": "hashed",
            "states": 3, "depth": 1,
        },
        "closest": null,
    });
    assert_eq!(to_value(&report).unwrap(), expected);
    assert_eq!(from_value::<Stats>(expected["stats"].clone()).unwrap(), *stats);

    let outcome = |limits| to_value(search(7, limits).outcome()).unwrap();
    assert_eq!(outcome(Limits::new()), json!({"unreachable": "exhausted"}));
    assert_eq!(outcome(Limits::new().depth(1)), json!({"limit_reached": "depth"}));
    let gave_up = Outcome::<u8, ()>::GaveUp(Setback::DeadEnd);
    assert_eq!(to_value(gave_up).unwrap(), json!({"gave_up": "dead_end"}));

    let census = to_value(Census::new(&space, [0]).limits(Limits::new().depth(2)).run()).unwrap();
    let fields = ["counts", "stopped_by", "engine"].map(|field| census[field].clone());
    assert_eq!(fields, [json!([1, 1, 1]), json!("depth"), json!("hashed")]);
}

#[test]
fn a_path_that_is_read_is_well_formed_and_claims_nothing() {
    let read = |text| from_str::<Path<u8, char>>(text).map_err(|error| error.to_string());
    let path = read(r#"{"states": [1, 2], "moves": ["+"], "cost": 5, "has_least_cost": true}"#);
    let path = path.unwrap();
    assert_eq!((path.states(), path.moves(), path.cost()), (&[1, 2][..], &['+'][..], Some(5)));
    assert!(!path.has_least_cost() && !path.has_fewest_moves());
    for (text, cause) in [
        (r#"{"states": [], "moves": [], "cost": 0}"#, "one more state than moves"),
        (r#"{"states": [1, 2, 3], "moves": ["+"], "cost": 1}"#, "one more state than moves"),
        (r#"{"states": [1], "moves": [], "cost": 3}"#, "must cost 0"),
        (r#"{"states": [1, 2], "moves": ["+"]}"#, "missing field `cost`"),
    ] {
        assert!(read(text).unwrap_err().contains(cause), "{text}");
    }
}

#[test]
fn limits_are_read_from_settings() {
    let read = |text| from_str::<Limits>(text).map_err(|error| error.to_string());
    let all =
        Limits::new().depth(3).cost(9).expanded(4).memory(5).time(Duration::from_millis(1500));
    let text = r#"{"depth":3,"cost":9,"expanded":4,"memory":5,"seconds":1.5}"#;
    assert_eq!(serde_json::to_string(&all).unwrap(), text);
    let forever = Limits::new().time(Duration::MAX);
    for (text, limits) in [
        (text, all),
        ("{}", Limits::new()),
        (&serde_json::to_string(&Limits::new()).unwrap(), Limits::new()),
        (&serde_json::to_string(&forever).unwrap(), forever.clone()),
        (r#"{"seconds": 2}"#, Limits::new().time(Duration::from_secs(2))),
    ] {
        assert_eq!(format!("{:?}", from_str::<Limits>(text).unwrap()), format!("{limits:?}"));
    }
    assert!(read(r#"{"time": 2}"#).unwrap_err().contains("unknown field `time`"));
    assert!(read(r#"{"seconds": -1}"#).unwrap_err().contains("must be 0 or more"));
}

#[test]
#[cfg(feature = "puzzles")]
fn the_puzzles_have_plain_states_and_moves() {
    use searchspace::puzzles::{Direction, Perestanovka, Rule, SlidingPuzzle};

    let puzzle = SlidingPuzzle::new(2, 2).unwrap();
    let path = to_value(Path::from_moves(&puzzle, puzzle.solved(), [Direction::Up]).unwrap());
    let path = path.unwrap();
    assert_eq!(path["states"], json!(["1 2 / 3 x", "1 x / 3 2"]));
    assert_eq!(path["moves"], json!(["up"]));
    assert_eq!(from_value::<Direction>(json!("left")).unwrap(), Direction::Left);

    let game = Perestanovka::parse("123456", Rule::Both).unwrap();
    let path = Path::from_states(&game, [game.start(), game.parse_row("412563").unwrap()]);
    let path = to_value(path.unwrap()).unwrap();
    assert_eq!((&path["states"][1], &path["moves"]), (&json!([3, 0, 1, 4, 5, 2]), &json!(["r3"])));

    #[cfg(feature = "twisty")]
    {
        let cube = searchspace::puzzles::TwistyBuilder::cube(2).unwrap().build().unwrap();
        let after = |moves| to_value(cube.parse_sequence(moves).unwrap()).unwrap();
        assert!(after("R R") == after("R2") && after("R") != after("U"));
    }
}
