//! `SpaceCheck` accepts a right dominance rule, and names the states that show a wrong one.

use searchspace::{SpaceCheck, from_weighted_fn};

/// A stop on a line, and the time.
type Trip = (u8, u64);

/// A slow road is free and a quick one is not, unless `costs_time`. Stop 3 opens at 9, and each
/// stop closes at 12.
fn check(costs_time: bool, states: usize, rule: fn(&Trip, &Trip) -> bool) -> Result<(), String> {
    let roads = from_weighted_fn(move |&(stop, time): &Trip| {
        let legs = [(1, 5), (4, 0)].into_iter().map(move |(minutes, toll)| {
            let arrival = (time + minutes).max(if stop == 2 { 9 } else { 0 });
            ((stop + 1, arrival), if costs_time { arrival - time } else { toll })
        });
        legs.filter(|&((stop, time), _)| stop <= 4 && time <= 12)
    });
    let roads = roads.with_dominance(|trip| trip.0, rule);
    let check = SpaceCheck::new(&roads, [(0, 0)]).max_states(states).dominance(|trip| trip.0 == 4);
    check.run().map_err(|fault| fault.to_string())
}

#[test]
fn a_right_rule_passes_even_where_the_early_one_waits_or_the_space_is_cut_short() {
    for (costs_time, states) in [(false, 100), (true, 100), (false, 9), (true, 9)] {
        assert_eq!(check(costs_time, states, |a, b| a.1 <= b.1), Ok(()));
    }
}

#[test]
fn each_wrong_rule_is_named() {
    let fault = |rule| check(false, 100, rule).unwrap_err();
    assert!(fault(|a, b| a.1 < b.1).ends_with("(0, 0) is not as good as itself"));
    assert!(fault(|a, b| a.1 >= b.1).contains("only the second reaches a goal within"));
    assert!(check(false, 3, |a, b| a.1 <= b.1).unwrap_err().contains("nothing is checked"));

    let fork = from_weighted_fn(|&n: &u8| match n {
        0 => vec![(1, 1), (2, 1)],
        1 => vec![(3, 9)],
        _ => vec![(3, 2)],
    });
    let fork = fork.with_dominance(|&n| n.div_ceil(2), |a, b| a <= b);
    let fault = SpaceCheck::new(&fork, [0]).dominance(|&n| n == 3).run().unwrap_err();
    assert_eq!(
        fault.to_string(),
        "`dominance` is wrong: it takes 1, reached at cost 1, to be as good as 2, reached at cost \
         1, but only the second leads to a goal for 3 in all"
    );
}
