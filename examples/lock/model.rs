//! Peterson's filter lock (G. L. Peterson, "Myths about the mutual exclusion problem", 1981).
//!
//! A process climbs through N - 1 levels to the critical section. At each level it first makes
//! itself the victim. Then it waits until another process is the victim, or no other is as high.

use searchspace::SearchSpace;
use std::fmt;

pub const MAX_PROCESSES: usize = 8;

/// The lines of a process's program.
const CLIMB: u16 = 0;
const YIELD: u16 = 1;
const WAIT: u16 = 2;
const INSIDE: u16 = 3;

type Column = [u16; MAX_PROCESSES];

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// For each process, the line that it runs next.
    line: Column,
    level: Column,
    /// For each waiting process, the next process that it looks at.
    other: Column,
    /// For each level, the last process to have made itself the victim.
    victim: Column,
}

impl State {
    pub fn has_two_inside(&self) -> bool {
        self.line.iter().filter(|&&line| line == INSIDE).count() > 1
    }

    pub fn write(&self, bytes: &mut Vec<u8>) {
        let columns = [self.line, self.level, self.other, self.victim];
        bytes.extend_from_slice(bytemuck::bytes_of(&columns));
    }

    pub fn read(bytes: &[u8]) -> Option<Self> {
        let [line, level, other, victim] = bytemuck::try_pod_read_unaligned(bytes).ok()?;
        Some(Self { line, level, other, victim })
    }
}

#[derive(Clone, Copy)]
enum Action {
    Climb,
    Yield,
    Look,
    Pass,
    Enter,
    Leave,
}

/// One process runs one line.
#[derive(Clone, Copy)]
pub struct Step {
    process: usize,
    action: Action,
    /// The process's level and `other` before the step.
    level: u16,
    other: u16,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { process, action, level, other } = self;
        write!(f, "process {process} ")?;
        match action {
            Action::Climb => write!(f, "climbs to level {}", level + 1),
            Action::Yield => write!(f, "becomes the victim of level {level}"),
            Action::Look => write!(f, "finds that process {other} is not in its way"),
            Action::Pass => write!(f, "stops waiting at level {level}"),
            Action::Enter => write!(f, "enters the critical section"),
            Action::Leave => write!(f, "leaves the critical section"),
        }
    }
}

pub struct FilterLock {
    pub processes: usize,
    /// The level from which a process enters. The lock is safe if that is `processes - 1`.
    pub last_level: u16,
}

impl SearchSpace for FilterLock {
    type State = State;
    type Move = Step;

    fn successors(&self, state: &State, mut emit: impl FnMut(Step, State)) {
        for process in 0..self.processes {
            let (level, other) = (state.level[process], state.other[process]);
            let is_victim = || usize::from(state.victim[usize::from(level)]) == process;
            let is_below = |other: usize| other == process || state.level[other] < level;
            let action = match state.line[process] {
                CLIMB if level == self.last_level => Action::Enter,
                CLIMB => Action::Climb,
                YIELD => Action::Yield,
                WAIT if usize::from(other) == self.processes || !is_victim() => Action::Pass,
                WAIT if is_below(other.into()) => Action::Look,
                WAIT => continue,
                _ => Action::Leave,
            };
            let mut next = *state;
            let line = &mut next.line[process];
            match action {
                Action::Climb => (*line, next.level[process]) = (YIELD, level + 1),
                Action::Yield => (*line, next.victim[usize::from(level)]) = (WAIT, process as u16),
                Action::Look => next.other[process] += 1,
                Action::Pass => (*line, next.other[process]) = (CLIMB, 0),
                Action::Enter => *line = INSIDE,
                Action::Leave => (*line, next.level[process]) = (CLIMB, 0),
            }
            emit(Step { process, action, level, other }, next);
        }
    }

    fn has_unit_costs(&self) -> bool {
        true
    }
}
