//! Runs a test in a process of its own, whose memory the system can measure and limit.

use std::process::Command;

const CASE: &str = "SEARCHSPACE_TEST_CASE";

/// Runs `work` on each case, in a copy of the calling test that starts after the shell's `setup`.
pub fn in_own_process(setup: &str, cases: &[&str], work: impl Fn(&str)) {
    if let Ok(case) = std::env::var(CASE) {
        return work(&case);
    }
    let _turn = crate::measure::alone();
    // The test harness names each thread after its test.
    let thread = std::thread::current();
    let name = thread.name().unwrap();
    for case in cases {
        let output = Command::new("sh")
            .args(["-c", &format!("{setup} \"$0\" --include-ignored --exact {name}")])
            .arg(std::env::current_exe().unwrap())
            .envs([(CASE, *case), ("MANIFEST_DIR", env!("CARGO_MANIFEST_DIR"))])
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success() && said.contains("1 passed"), "{case}: {output:?}");
    }
}

pub fn status_bytes(field: &str) -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let kib = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
    kib.trim_end_matches("kB").trim().parse::<u64>().unwrap() << 10
}

/// Returns the most that the process has held during `work`, beyond what it held before.
pub fn peak_growth(work: impl FnOnce()) -> u64 {
    let before = status_bytes("RssAnon:");
    work();
    (status_bytes("VmHWM:") - status_bytes("RssFile:")).saturating_sub(before)
}

/// Frees `bytes` in small blocks, which the allocator keeps while the one that is returned lives.
pub fn leave_free_blocks(bytes: u64) -> Vec<u8> {
    let mut blocks: Vec<_> = (0..bytes / 1000).map(|_| vec![1u8; 1000]).collect();
    blocks.pop().unwrap()
}
