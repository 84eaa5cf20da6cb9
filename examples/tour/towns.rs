//! A file of towns, and what follows from its times and windows.
//!
//! Decimal numbers are scaled to integers, so that no rounding makes a tour late.

const MAX_TOWNS: usize = 128;
/// A scaled number is at most this, so an `f64` holds it exactly and no sum overflows.
const MAX_NUMBER: f64 = 1e15;
/// Any further decimals are rounded.
const MAX_DECIMALS: i32 = 12;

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
        let numbers = numbers.take(wanted + 1).collect::<Result<Vec<_>, _>>()?;
        let expected = format!("{count} towns take {} times and {count} windows", count * count);
        if let Some((line, _)) = numbers.get(wanted) {
            return Err(format!("line {line}: too many numbers: {expected}"));
        } else if numbers.len() < wanted {
            return Err(format!("too few numbers, {} of {wanted}: {expected}", numbers.len()));
        }

        let scaled = |number: f64, decimals| (number * 10f64.powi(decimals)).round();
        let is_enough = |&decimals: &i32| {
            numbers.iter().all(|&(_, it)| scaled(it, decimals) / 10f64.powi(decimals) == it)
                || numbers.iter().any(|&(_, it)| scaled(it, decimals + 1) > MAX_NUMBER)
        };
        let decimals = (0..MAX_DECIMALS).find(is_enough).unwrap_or(MAX_DECIMALS);
        let whole = |&(_, number): &(usize, f64)| scaled(number, decimals) as i64;
        let (matrix, pairs) = numbers.split_at(count * count);
        let mut times =
            Vec::from_iter(matrix.chunks(count).map(|row| Vec::from_iter(row.iter().map(whole))));
        (0..count).for_each(|town| times[town][town] = 0);
        let window = |(town, pair): (usize, &[(usize, f64)])| match pair[0].1 <= pair[1].1 {
            true => Ok(Window { opens: whole(&pair[0]), closes: whole(&pair[1]) }),
            false => Err(format!("line {}: town {town} closes before it opens", pair[1].0)),
        };
        let windows = pairs.chunks(2).enumerate().map(window).collect::<Result<_, _>>()?;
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
