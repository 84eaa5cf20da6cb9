//! A file of towns, and what follows from its times and windows.
//!
//! Decimal numbers are scaled to integers, so that no rounding makes a tour late.

const MAX_TOWNS: usize = 128;
/// A scaled number is at most this, so an `f64` holds it exactly and no sum overflows.
const MAX_NUMBER: f64 = 1e15;
/// Any further decimals are rounded.
const MAX_DECIMALS: i32 = 12;
/// A file is refused if its large numbers would force the others to be rounded to fewer decimals.
const MIN_ROUNDED_DECIMALS: i32 = 6;

pub struct Towns {
    /// The time of the road from each town to each, which is also its cost.
    pub times: Vec<Vec<i64>>,
    pub windows: Vec<Window>,
    /// The numbers are those of the file, times ten to this power.
    decimals: i32,
}

pub struct Window {
    pub opens: i64,
    pub closes: i64,
}

/// For one town, the latest times at which each town is still in reach.
pub struct Deadlines {
    /// The towns that are out of reach even when this one opens, as a set.
    always_missed: u128,
    /// The latest time for each of the others, in ascending order, with its bit.
    latest: Vec<(i64, u128)>,
}

impl Deadlines {
    /// Whether one of `towns` would close before it can be reached, from here at `time`.
    pub fn misses_any(&self, time: i64, towns: u128) -> bool {
        let mut passed = self.latest.iter().take_while(|&&(latest, _)| latest < time);
        towns & self.always_missed != 0 || passed.any(|&(_, town)| towns & town != 0)
    }
}

impl Towns {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut numbers = numbers(text);
        let (line, count) =
            numbers.next().ok_or("expected the number of towns, found nothing")??;
        if count.fract() != 0.0 || !(1.0..=MAX_TOWNS as f64).contains(&count) {
            return Err(format!("line {line}: expected 1 to {MAX_TOWNS} towns, found {count}"));
        }
        let count = count as usize;
        let wanted = count * (count + 2);
        let mut numbers = numbers.take(wanted + 1).collect::<Result<Vec<_>, _>>()?;
        let expected = format!("{count} towns take {} times and {count} windows", count * count);
        if let Some((line, _)) = numbers.get(wanted) {
            return Err(format!("line {line}: too many numbers: {expected}"));
        } else if numbers.len() < wanted {
            return Err(format!("too few numbers, {} of {wanted}: {expected}", numbers.len()));
        }
        let (matrix, pairs) = numbers.split_at_mut(count * count);
        if let Some(town) = pairs.chunks(2).position(|pair| pair[0].1 > pair[1].1) {
            let line = pairs[2 * town + 1].0;
            return Err(format!("line {line}: town {town} closes before it opens"));
        }
        matrix.iter_mut().step_by(count + 1).for_each(|(_, time)| *time = 0.0);
        lower_huge_numbers(matrix, pairs);

        let scaled = |number: f64, decimals| (number * 10f64.powi(decimals)).round();
        let rounded = |decimals| {
            numbers.iter().find(|&&(_, it)| scaled(it, decimals) / 10f64.powi(decimals) != it)
        };
        let is_enough = |&decimals: &i32| {
            rounded(decimals).is_none()
                || numbers.iter().any(|&(_, it)| scaled(it, decimals + 1) > MAX_NUMBER)
        };
        let decimals = (0..MAX_DECIMALS).find(is_enough).unwrap_or(MAX_DECIMALS);
        if let Some((line, number)) = rounded(decimals).filter(|_| decimals < MIN_ROUNDED_DECIMALS)
        {
            return Err(format!(
                "line {line}: {number} has too many decimals beside the largest time: 15 digits must hold both"
            ));
        }
        let whole = |&(_, number): &(usize, f64)| scaled(number, decimals) as i64;
        let (matrix, pairs) = numbers.split_at(count * count);
        let times =
            Vec::from_iter(matrix.chunks(count).map(|row| Vec::from_iter(row.iter().map(whole))));
        let window = |pair: &[_]| Window { opens: whole(&pair[0]), closes: whole(&pair[1]) };
        let windows = pairs.chunks(2).map(window).collect();
        Ok(Self { times, windows, decimals })
    }

    /// Writes a scaled number as the file would.
    pub fn display(&self, number: i64) -> String {
        let (unit, width) = (10i64.pow(self.decimals as u32), self.decimals as usize);
        let text = format!("{}.{:0width$}", number / unit, number % unit);
        text.trim_end_matches('0').trim_end_matches('.').to_owned()
    }

    pub fn deadlines(&self) -> Vec<Deadlines> {
        // A way through other towns may be quicker than the direct road (Floyd and Warshall).
        let mut quickest = self.times.clone();
        for via in 0..quickest.len() {
            let onward = quickest[via].clone();
            for row in &mut quickest {
                let there = row[via];
                row.iter_mut()
                    .zip(&onward)
                    .for_each(|(time, rest)| *time = (there + rest).min(*time));
            }
        }
        let of_town = |(row, own): (&Vec<i64>, &Window)| {
            let latest = row.iter().zip(&self.windows).map(|(time, other)| other.closes - time);
            let latest = latest.zip(0..).map(|(latest, town)| (latest, 1u128 << town));
            let (missed, mut latest): (Vec<_>, Vec<_>) = latest.partition(|it| it.0 < own.opens);
            latest.sort_unstable();
            Deadlines { always_missed: missed.iter().map(|it| it.1).sum(), latest }
        };
        quickest.iter().zip(&self.windows).map(of_town).collect()
    }

    /// Returns for each town the shortest road into it that the windows allow.
    pub fn shortest_roads_in(&self) -> Vec<i64> {
        let into = |(to, window): (usize, &Window)| {
            let roads = (0..self.windows.len()).filter(|&from| from != to);
            let roads = roads.map(|from| (self.windows[from].opens, self.times[from][to]));
            let usable = roads.filter(|(leaves, road)| leaves + road <= window.closes);
            usable.map(|(_, road)| road).min().unwrap_or(0)
        };
        self.windows.iter().enumerate().map(into).collect()
    }
}

/// Lowers the numbers that stand for "never closes" or "no road", as they would leave no room for
/// decimals. The same tours keep the windows, at the same costs.
fn lower_huge_numbers(matrix: &mut [(usize, f64)], pairs: &mut [(usize, f64)]) {
    let greatest = |numbers: &[(usize, f64)], first: usize, step: usize| {
        numbers[first..].iter().step_by(step).fold(0.0, |most, it| it.1.max(most))
    };
    let count = pairs.len() / 2;
    let longest_roads: f64 = matrix.chunks(count).map(|row| greatest(row, 0, 1)).sum();
    let after_any_tour = (greatest(pairs, 0, 2) + longest_roads).ceil() + 1.0;
    pairs.iter_mut().for_each(|(_, time)| *time = time.min(after_any_tour));
    let too_long = greatest(pairs, 1, 2).ceil() + 1.0;
    matrix.iter_mut().for_each(|(_, time)| *time = time.min(too_long));
}

/// Yields each number of `text`, with its line. A `#` starts a comment.
fn numbers(text: &str) -> impl Iterator<Item = Result<(usize, f64), String>> {
    let lines =
        text.split_terminator('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'));
    lines.zip(1..).flat_map(|(line, number)| {
        let data = line.split_once('#').map_or(line, |(data, _comment)| data);
        data.split_whitespace().map(move |word| match word.parse() {
            Ok(value @ 0.0..=MAX_NUMBER) => Ok((number, value)),
            _ => Err(format!(
                "line {number}: expected a number from 0 to {MAX_NUMBER:e}, such as 12 or 12.5, found {:?}",
                format!("{word:.40}")
            )),
        })
    })
}
