//! `twisty solve` and `perestanovka --batch`.

use crate::program::*;

#[test]
fn a_batch_answers_each_pair_as_a_single_run_does() {
    let pairs =
        [("12345", "54321"), ("абвгд", "вадбг"), ("a b c d e f", "f d e c b a"), ("#ab", "b#a")];
    for rule in ["forward", "reverse", "both"] {
        let input: String = pairs.map(|(start, target)| format!("{start}\t{target}\n")).concat();
        let batch = feed(&format!("perestanovka --batch --threads 2 --rule {rule}"), input);
        assert_eq!(batch.quiet_lines().len(), pairs.len());
        for ((start, target), line) in pairs.iter().zip(batch.lines(0)) {
            let single =
                run(&format!("perestanovka '{start}' '{target}' --rule {rule} --method bfs"));
            let lines = single.lines(0);
            let moves = lines.iter().filter_map(|line| Some(line.split_once('\t')?.1));
            assert_eq!(Vec::from_iter([lines[0]].into_iter().chain(moves)).join("\t"), line);
        }
    }
}

#[test]
fn a_batch_goes_on_past_bad_lines_and_limits() {
    let input = "\u{feff}# pairs\r\n12\t12\t\r\n\n1234\t2134\n123 321\n113\t311\n123\t124\n\"123\"\t\"1 3 2\"";
    let ended = feed("perestanovka --batch", input);
    let answers = ["distance 0", "unreachable", "invalid", "invalid", "invalid", "distance 1\tf1"];
    assert_eq!(ended.lines(2), answers);
    for cause in ["line 5: expected 2 fields", "line 6: START", "line 7: TARGET"] {
        ended.assert_says(cause);
    }
    for limit in ["--time-limit 0", "--memory-limit 0"] {
        let ended = feed(&format!("perestanovka --batch {limit}"), "12345\t54321\n1\t1");
        assert_eq!(ended.lines(0), ["limit reached", "distance 0"]);
    }
    for flags in ["12 21", "--method bfs", "--dot x", "--width 3"] {
        run(&format!("perestanovka --batch {flags}")).assert_refused("cannot be used with");
    }
}

#[test]
fn an_error_cell_makes_its_pair_invalid() {
    let input = "#N/A\n#N/A\t\n#N/A\t123\n123\t#REF!\n#N/A\t#N/A\n# N/A\n#AB!\tA#!B\n";
    let ended = feed("perestanovka --batch --rule both", input);
    let [bad @ .., last] = &ended.lines(2)[..] else { panic!("no answers") };
    assert_eq!(bad, ["invalid"; 5]);
    assert!(last.starts_with("distance"), "{last}");
}

#[cfg(feature = "twisty")]
mod twisty {
    use super::*;
    use std::fs;

    /// Four coins in a ring, and a dial on its own.
    const COINS: &str = "Set COINS 4 2\nSet DIAL 1 3\nSolved\nEnd\n\
        Move U\nCOINS\n2 3 4 1\nEnd\n\
        Move F\nCOINS\n1 2 3 4\n1 0 0 0\nEnd\n\
        Move D\nDIAL\n1\n1\nEnd\n";

    fn folder(name: &str) -> Scratch {
        let scratch = Scratch::new(&format!("solve-{name}"));
        fs::write(scratch.0.join("coins.tws"), COINS).unwrap();
        scratch
    }

    #[test]
    fn each_line_gets_its_answer_under_the_chosen_moves() {
        let scratch = folder("lines");
        let solve =
            |flags: &str, input| scratch.feed(&format!("twisty solve coins.tws {flags}"), input);
        let ended = solve("", "U F\n\n// a comment\nU4 . // none\nQ\nD U2\r\n");
        assert_eq!(ended.lines(2), ["F U'", "", "", "invalid", "U2 D'"]);
        ended.assert_says("line 5");
        let ended = solve("", "#N/A\nU #REF!\n#N/A means missing\nU");
        assert_eq!(ended.lines(2), ["invalid", "invalid", "U'"]);
        assert_eq!(solve("--quarter --all", "D U2\nU4").lines(0), ["U U D'\tU' U' D'", ""]);
        assert_eq!(solve("--moves U,F", "D\nU").lines(0), ["unsolvable", "U'"]);
        assert_eq!(solve("--omit DIAL --threads 2", "D U").lines(0), ["U'"]);
        assert_eq!(solve("--time-limit 0", "U F\nF F").lines(0), ["limit reached", ""]);
    }

    #[test]
    fn scrambles_and_targets_come_from_files() {
        let scratch = folder("files");
        let write = |name: &str, text: &str| fs::write(scratch.0.join(name), text).unwrap();
        let solve = |flags: &str| scratch.feed(&format!("twisty solve coins.tws {flags}"), "");
        write(
            "a.scr",
            "Scramble swap\nCOINS\n2 1 3 4\nEnd\nScrambleAlg b\nQ\nEnd\nScrambleAlg c\nF\nU D\nEnd",
        );
        let ended = solve("a.scr");
        assert_eq!(ended.lines(2), ["unsolvable", "invalid", "U' F D'"]);
        ended.assert_says("a.scr: line 6");
        write("b.json", r#"{"COINS": {"pieces": [1, 2, 3, 0], "orientation": [0, 0, 0, 1]}}"#);
        assert_eq!(solve("b.json").quiet_lines(), ["U' F"]);
        write("places.scr", "Scramble places\nCOINS\n1 2 3 4\n? ? ? ?\nEnd");
        assert_eq!(solve("b.json --target places.scr").quiet_lines(), ["U'"]);
        solve("missing.scr").assert_refused("missing.scr");
        solve("b.json --target a.scr").assert_refused("a.scr");
    }

    #[test]
    fn a_scramble_file_sets_the_metric_and_the_depth() {
        let scratch = folder("commands");
        let text = "@QTM\nSlack 1\n@RandomScramble r\nEnd\nMaxDepth 1\n@HTM\n@Unknown 1\n@";
        let text = text.replace('@', "ScrambleAlg s\nU2 // half\nEnd\n");
        fs::write(scratch.0.join("a.scr"), text).unwrap();
        let ended = scratch.feed("twisty solve coins.tws a.scr", "");
        assert_eq!(ended.lines(2), ["U2", "U U", "invalid", "limit reached", "U2", "invalid"]);
        ended.assert_says("line 19: the reading stops here");
    }

    #[test]
    fn solutions_are_counted_within_the_depths() {
        let solve = |flags: &str, input| feed(&format!("twisty solve 2x2x2 {flags}"), input);
        let ring = |flags: &str| solve(&format!("--moves U2,R2 {flags}"), "U2\n\nF");
        let [short, long] = ["U2", "R2 U2 R2 U2 R2"];
        let [first, second] = [format!("U2 {long}"), format!("{long} U2")];
        let all = [format!("{short}\t{long}"), format!("\t{first}\t{second}"), "unsolvable".into()];
        assert_eq!(ring("--count 9").lines(0), all);
        assert_eq!(ring("--count 2 --max-depth 4").lines(0), [short, "", "unsolvable"]);
        assert_eq!(ring("--min-depth 2").lines(0), [long, &first, "unsolvable"]);
        assert_eq!(ring("--min-depth 2 --all").lines(0)[1], format!("{first}\t{second}"));
        assert_eq!(ring("--min-depth 2 --max-depth 4").lines(0)[..2], ["limit reached"; 2]);
        assert_eq!(ring("--count 2 --time-limit 0").lines(0)[1], "\tlimit reached");
        for (flags, cause) in [
            ("--count 0", "--count"),
            ("--count 2 --all", "cannot be used with"),
            ("--min-depth 3 --max-depth 2", "more than --max-depth"),
            ("--improve 1", "only with --aim any"),
            ("--phase U", "--phase goes only with --aim any"),
            ("--aim any --phase U,Q", "no move \"Q\""),
            ("--aim any --phase U,R2 --phase R", "\"R\" of phase 3"),
            ("--aim any --all", "--all cannot be used with --aim any"),
            ("--aim any --count 1", "--count cannot"),
            ("--aim any --min-depth 1", "--min-depth cannot"),
            ("--aim any --cache tables", "--cache cannot"),
        ] {
            solve(flags, "").assert_refused(cause);
        }
    }

    #[test]
    fn phases_solve_in_either_metric() {
        let scramble = "F R' U2 F' R F2 U' R U";
        for metric in ["", "--quarter"] {
            let phases = "--aim any --phase U,R2,F2 --phase U2,R2,F2";
            let line = format!("twisty solve 2x2x2 --moves U,R,F {phases} {metric}");
            let solution = feed(&line, scramble).lines(0)[0].to_owned();
            assert!(metric.is_empty() || !solution.contains('2'));
            assert_eq!(feed(&line, format!("{scramble} {solution}")).lines(0), [""]);
        }
    }

    #[test]
    fn the_nearest_of_several_targets_is_solved() {
        let scratch = folder("targets");
        let targets = "Scramble places\nCOINS\n1 2 3 4\n? ? ? ?\nDIAL\n1\n?\nEnd\n\
            Scramble heads\nCOINS\n1 1 1 1\nEnd\n";
        fs::write(scratch.0.join("two.scr"), targets).unwrap();
        fs::write(scratch.0.join("a.scr"), "ScrambleAlg a\nU F\nEnd\nScrambleAlg b\nQ\nEnd")
            .unwrap();
        let solve = |flags: &str| {
            let line = format!("twisty solve coins.tws --target two.scr {flags}");
            scratch.feed(&line, "U\nF D\nF U D\nU F")
        };
        for flags in ["", "--aim any", "--aim shortest --cache tables"] {
            assert_eq!(solve(flags).quiet_lines(), ["", "", "U'", "U'"]);
        }
        assert_eq!(solve("--all").quiet_lines(), ["", "", "U'", "U'\tF"]);
        assert_eq!(solve("--all a.scr").lines(2), ["U'\tF", "invalid"]);
    }

    #[test]
    fn many_targets_share_the_memory() {
        let scratch = folder("many");
        fs::write(scratch.0.join("many.scr"), "ScrambleAlg a\nU\nEnd\n".repeat(200)).unwrap();
        let line = "twisty solve coins.tws --target many.scr --memory-limit";
        assert_eq!(scratch.feed(&format!("{line} 1 --aim any"), "U F").lines(0), ["F"]);
        assert_eq!(scratch.feed(&format!("{line} 0"), "U").lines(0), ["limit reached"]);
    }

    #[test]
    fn aim_any_is_named_once_when_a_limit_stops_the_default_aim() {
        let solve = |flags: &str| feed(&format!("twisty solve pyraminx {flags}"), "U R\nU L");
        let stopped = solve("--time-limit 0");
        assert_eq!(stopped.lines(0), ["limit reached"; 2]);
        assert_eq!(stopped.stderr.matches("--aim any").count(), 1);
        for flags in ["--time-limit 0 --aim shortest", "--max-depth 1", "--max-depth 1 --aim any"] {
            assert_eq!(solve(flags).quiet_lines(), ["limit reached"; 2]);
        }
    }

    #[test]
    #[ignore = "slow"]
    fn aim_any_is_named_early_for_a_random_cube() {
        let ended = feed("twisty solve 4x4x4 --time-limit 2 --threads 1", "(U 2R F' 2D L)99");
        ended.assert_says("likely to take very long; --aim any");
    }

    #[test]
    fn the_cache_is_reused_or_else_rebuilt() {
        let scratch = folder("cache");
        let solve = |flags: &str| {
            scratch.feed(&format!("twisty solve coins.tws --cache tables {flags}"), "F U F U")
        };
        assert_eq!(solve("").quiet_lines(), ["U' F U' F"]);
        let [file] = &scratch.files_in("tables")[..] else { panic!("not one file") };
        let modified = || fs::metadata(file).unwrap().modified().unwrap();
        let first = modified();
        assert_eq!(solve("").quiet_lines(), ["U' F U' F"]);
        assert_eq!(modified(), first);

        let bytes = fs::read(file).unwrap();
        fs::write(file, &bytes[..bytes.len() - 1]).unwrap();
        solve("").assert_says("cut short; rebuilding it");
        assert_eq!(fs::read(file).unwrap(), bytes);
        assert_eq!(solve("--quarter").quiet_lines(), ["U' F U' F"]);
        assert_eq!(scratch.files_in("tables").len(), 2);
    }
}
