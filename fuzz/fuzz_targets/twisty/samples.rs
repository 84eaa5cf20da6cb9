//! Small files that use every part of the twisty formats. Random bytes would seldom get past the
//! first line, so the targets edit these.
#![allow(dead_code, reason = "each target uses some")]

use searchspace::puzzles::{TwistyPuzzle, TwistyState};

pub const TWS: &str = "Name P\nSet A 4 3\nSet B 3 2\nSolved\nA\n1 2 3 4\n? 0 1 0\nB\n1 1 2\nEnd
Move U\nA\n2 3 4 1\n1 2 0 0\nEnd\nMoveTransformation R\nA\n1 0 2 3\nB\n1 2 0\n1 0 1\nEnd
Move x\nB\n2 1 3\nEnd\nMoveSequence S [x: T]\nMoveAlias T R'\nIllegal B 1 2\n";

pub const JSON: &str = r#"{"orbits":[{"orbitName":"A","numPieces":3,"numOrientations":4}],
"defaultPattern":{"A":{"pieces":[0,1,2],"orientation":[0,1,0],"orientationMod":[0,2,1]}},
"moves":{"U":{"A":{"permutation":[1,2,0],"orientationDelta":[1,0,0]}},
"x":{"A":{"permutation":[1,0,2],"orientationDelta":[0,-1,1]},"B":{"permutation":[0]}}},
"derivedMoves":{"R":"[x: U2']","Uw":"U","U3":"x","uv":"x .","UR_PLUS_":"R","R_PLUSPLUS_":"U",
"U_SQ_":"U x","D_SQ_":"UR2- x","_SLASH_":"R++ (1, 0) // a comment"}}"#;

pub const SCRAMBLES: &str = "Scramble a\nA\n2 1 3 4\n0 ? 1 0\nB\n1 2 1\n0 1 0\nEnd
ScrambleAlg b\n(U S)2\nR R'\nEnd\nQTM\nMaxDepth 3\nCPOS 307A021\nMoveLimits\nEnd\nSlack 1\n";

pub const TARGET: &str = "ScrambleState t\nA\n0 0 2 3\n? ? 0 1\nB\n0 1 0\nEnd\n";

pub const TARGETS: &str = "Scramble s\nA\n1 2 2 2\n? 1 0 2\nEnd\nScrambleAlg t\nU R\nEnd
ScrambleState u\nB\n2 2 2\n? ? ?\nEnd\nCPOS 307A021\n";

pub const PATTERN: &str =
    r#"{"A":{"pieces":[1,0,2,3],"orientation":[0,0,1,2],"orientationMod":[0,1,0,0]}}"#;

/// `sample` with edits of the form `place, place, bytes to cut, text to insert`, each ended by 255.
pub fn edited(sample: &str, edits: &[u8]) -> String {
    let mut text = sample.as_bytes().to_vec();
    for edit in edits.split(|&byte| byte == u8::MAX) {
        if let [high, low, cut, inserted @ ..] = edit {
            let start = usize::from(u16::from_be_bytes([*high, *low])) % (text.len() + 1);
            let end = text.len().min(start + usize::from(cut % 32));
            text.splice(start..end, inserted.iter().copied());
        }
    }
    String::from_utf8_lossy(&text).into_owned()
}

/// What `twisty census --farthest` prints is a scramble file with just that position.
pub fn assert_reads_back(puzzle: &TwistyPuzzle, state: &TwistyState) {
    let text = puzzle.format_position(state).unwrap();
    assert_eq!(Vec::from_iter(puzzle.parse_scrambles(&text)), [Ok(state.clone())], "{text}");
}
