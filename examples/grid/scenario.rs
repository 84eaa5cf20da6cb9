//! A scenario in the Moving AI format: one query a line.

use crate::map::{Cell, LineError, Map, numbered_lines};

pub struct Query {
    pub line: usize,
    /// The map's name, as the file has it.
    pub map: String,
    pub start: Cell,
    pub goal: Cell,
    /// The file's own figure for the cost.
    pub length: f64,
    /// The decimals that it is written with, if it has a point.
    pub decimals: Option<i32>,
}

/// The queries, which are all for one map.
pub fn parse(text: &str, map: &Map) -> Result<Vec<Query>, LineError> {
    if numbered_lines(text).next().is_none() {
        return Err(LineError(1, "the file is empty".to_owned()));
    }
    let mut queries: Vec<Query> = Vec::new();
    // Version 1 gives the map's size in each query, and version 0 does not.
    let mut has_sizes = None;
    for (number, line) in numbered_lines(text) {
        let fault = |cause| LineError(number, cause);
        let fields: Vec<_> = line.split_whitespace().collect();
        if let [word, version] = fields[..]
            && word.eq_ignore_ascii_case("version")
        {
            has_sizes = Some(match version.parse() {
                Ok(0.0) => false,
                Ok(1.0) => true,
                _ => return Err(fault(format!("version {version} is neither version 0 nor 1"))),
            });
            continue;
        }
        // With no version stated, the first query shows it: a height stands where the name would end.
        let ends_in_height =
            || fields.iter().nth_back(5).is_some_and(|end| end.parse::<u32>().is_ok());
        let has_sizes = *has_sizes.get_or_insert_with(ends_in_height);
        let query = query(number, &fields, has_sizes, map).map_err(fault)?;
        if let Some(first) = queries.first().filter(|first| first.map != query.map) {
            return Err(fault(format!(
                "the query is for the map {:?}, but that of line {} is for {:?}: give each map a \
                 scenario of its own",
                query.map, first.line, first.map
            )));
        }
        queries.push(query);
    }
    Ok(queries)
}

fn query(line: usize, fields: &[&str], has_sizes: bool, map: &Map) -> Result<Query, String> {
    let (due, sizes) = if has_sizes { (9, "width, height, ") } else { (7, "") };
    let found = fields.len();
    // The map's name may have spaces in it, so the numbers are counted from the end.
    let Some(&[start_x, start_y, goal_x, goal_y, length]) =
        fields.last_chunk().filter(|_| found >= due)
    else {
        return Err(format!(
            "expected {due} fields (bucket, map, {sizes}start x and y, goal x and y, length), but \
             found {found}"
        ));
    };
    if found >= 2 * due - 1 {
        return Err(format!("{found} fields are more than one query has"));
    }
    let (name, numbers) = fields[1..].split_at(found + 1 - due);
    let whole = |name: &str, field: &str| {
        field.parse::<i64>().map_err(|_| format!("the {name} {field:?} is not a whole number"))
    };
    let Map { width, height, .. } = *map;
    if has_sizes {
        let size = (whole("width", numbers[0])?, whole("height", numbers[1])?);
        if size != (width.into(), height.into()) {
            return Err(format!(
                "the query is for a map of {}x{}, but this one is {width}x{height}: if it is the \
                 right map, scale it to that size first",
                size.0, size.1
            ));
        }
    }
    let cell = |name: &str, x: &str, y: &str| {
        let cell = u32::try_from(whole(name, x)?).ok().zip(u32::try_from(whole(name, y)?).ok());
        let off_map = || format!("the {name} ({x}, {y}) is off the map of {width}x{height}");
        cell.filter(|&cell| map.contains(cell)).ok_or_else(off_map)
    };
    Ok(Query {
        line,
        map: name.join(" "),
        start: cell("start", start_x, start_y)?,
        goal: cell("goal", goal_x, goal_y)?,
        length: length.parse().map_err(|_| format!("the length {length:?} is not a number"))?,
        decimals: decimals(length),
    })
}

fn decimals(number: &str) -> Option<i32> {
    let (digits, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    i32::try_from(digits.split_once('.')?.1.len()).ok()?.checked_sub(exponent.parse().ok()?)
}
