//! Line charts as SVG.

use super::console::{write_failed, write_file};
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use std::error::Error;
use std::iter;
use std::path::Path;

const WIDTH: i32 = 920;
const HEIGHT: i32 = 520;
const LEFT: i32 = 84;
const TOP: i32 = 56;
const BOTTOM: i32 = HEIGHT - 60;
const LEGEND_WIDTH: i32 = 200;
const MAX_TITLE_CHARS: usize = 84;
/// A longer line gets a dot only at its end.
const MAX_DOTS: usize = 90;
/// A line keeps its highest point in each column this wide, so that it does not turn into a blot.
const COLUMN_PIXELS: i32 = 6;
const COLOURS: [u32; 13] = [
    0x1f77b4, 0xff7f0e, 0x2ca02c, 0xd62728, 0x9467bd, 0x17becf, 0x0b3d91, 0xe377c2, 0x8c564b,
    0xbcbd22, 0x7f7f7f, 0x00695c, 0x000000,
];

type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), Box<dyn Error>>;

pub struct Line {
    pub name: String,
    pub points: Vec<(u64, u64)>,
}

/// The y axis is always logarithmic. A line without a name stays out of the legend.
pub struct Chart {
    pub title: String,
    pub x_label: &'static str,
    pub y_label: &'static str,
    pub is_x_logarithmic: bool,
    pub lines: Vec<Line>,
}

struct Axis {
    max: u64,
    is_logarithmic: bool,
    pixels: (i32, i32),
}

impl Axis {
    fn pixel(&self, value: u64) -> i32 {
        // asinh is a logarithm that has room for 0.
        let scaled =
            |value: u64| if self.is_logarithmic { (value as f64).asinh() } else { value as f64 };
        let (from, to) = self.pixels;
        from + (f64::from(to - from) * scaled(value) / scaled(self.max.max(1)) * 0.97) as i32
    }

    fn ticks(&self) -> Vec<u64> {
        let powers = iter::successors(Some(1u64), |power| power.checked_mul(10));
        if self.is_logarithmic {
            return iter::once(0).chain(powers).take_while(|&tick| tick <= self.max).collect();
        }
        let mut strides = powers.flat_map(|power| [power, 2 * power, 5 * power]);
        let stride = strides.find(|stride| self.max / stride <= 16).unwrap_or(1);
        (0..=self.max / stride).map(|index| index * stride).collect()
    }
}

impl Chart {
    /// A failure is reported, and fails the program only once that has done the rest of its work.
    pub fn save(&self, file: &Path) {
        let mut svg = String::new();
        if let Err(error) = self.draw(&mut svg).and_then(|()| Ok(write_file(file, svg)?)) {
            write_failed(file.display(), error);
        }
    }

    fn draw(&self, svg: &mut String) -> Drawn {
        let canvas =
            SVGBackend::with_string(svg, (WIDTH as u32, HEIGHT as u32)).into_drawing_area();
        let has_legend = self.lines.iter().any(|line| !line.name.is_empty());
        let right = WIDTH - if has_legend { LEGEND_WIDTH } else { 24 };
        let points = self.lines.iter().flat_map(|line| &line.points);
        let (max_x, max_y) = points.fold((1, 1), |max, &(x, y)| (x.max(max.0), y.max(max.1)));
        let x = Axis { max: max_x, is_logarithmic: self.is_x_logarithmic, pixels: (LEFT, right) };
        let y = Axis { max: max_y, is_logarithmic: true, pixels: (BOTTOM, TOP) };
        canvas.fill(&WHITE)?;
        self.draw_frame(&canvas, &x, &y)?;
        let mut row = TOP + 10;
        for (index, line) in self.lines.iter().enumerate() {
            // A line that would hide an earlier one shares its colour, and the legend says so.
            let first = self.lines.iter().position(|other| other.points == line.points);
            let first = first.unwrap_or(index);
            let [_, red, green, blue] = COLOURS[first % COLOURS.len()].to_be_bytes();
            let colour = RGBColor(red, green, blue);
            if first == index {
                let pixels = line.points.iter().map(|point| (x.pixel(point.0), y.pixel(point.1)));
                draw_line(&canvas, thinned(&pixels.collect::<Vec<_>>()), colour, !has_legend)?;
            }
            if has_legend {
                draw_line(&canvas, vec![(right + 14, row), (right + 38, row)], colour, false)?;
                canvas.draw_text(&line.name, &font(15, HPos::Left), (right + 48, row))?;
                if first != index {
                    row += 14;
                    let twin = format!("same as {}", self.lines[first].name);
                    canvas.draw_text(&twin, &font(13, HPos::Left), (right + 48, row))?;
                }
                row += 24;
            }
        }
        Ok(canvas.present()?)
    }

    fn draw_frame(&self, canvas: &Canvas<'_>, x: &Axis, y: &Axis) -> Drawn {
        let (right, grid) = (x.pixels.1, RGBColor(225, 225, 225));
        for tick in x.ticks() {
            let at = x.pixel(tick);
            canvas.draw(&PathElement::new([(at, TOP), (at, BOTTOM)], grid))?;
            canvas.draw_text(&tick_label(tick), &font(15, HPos::Center), (at, BOTTOM + 16))?;
        }
        for tick in y.ticks() {
            let at = y.pixel(tick);
            canvas.draw(&PathElement::new([(LEFT, at), (right, at)], grid))?;
            canvas.draw_text(&tick_label(tick), &font(15, HPos::Right), (LEFT - 8, at))?;
        }
        canvas.draw(&PathElement::new([(LEFT, TOP), (LEFT, BOTTOM), (right, BOTTOM)], BLACK))?;
        let label = font(17, HPos::Center);
        canvas.draw_text(self.x_label, &label, ((LEFT + right) / 2, BOTTOM + 42))?;
        let upright = label.transform(FontTransform::Rotate270);
        canvas.draw_text(self.y_label, &upright, (20, (TOP + BOTTOM) / 2))?;
        Ok(canvas.draw_text(&printable(&self.title), &font(20, HPos::Left), (LEFT, 26))?)
    }
}

fn thinned(pixels: &[(i32, i32)]) -> Vec<(i32, i32)> {
    let columns = pixels.chunk_by(|a, b| a.0 / COLUMN_PIXELS == b.0 / COLUMN_PIXELS);
    let peaks = columns.filter_map(|column| column.iter().min_by_key(|pixel| pixel.1));
    peaks.chain(pixels.last()).copied().collect()
}

fn draw_line(
    canvas: &Canvas<'_>,
    mut pixels: Vec<(i32, i32)>,
    colour: RGBColor,
    wants_dots: bool,
) -> Drawn {
    pixels.dedup();
    let dots = if wants_dots && pixels.len() <= MAX_DOTS { pixels.len() } else { 1 };
    for &pixel in pixels.iter().rev().take(dots) {
        canvas.draw(&Circle::new(pixel, 4, colour.filled()))?;
    }
    Ok(canvas.draw(&PathElement::new(pixels, colour.stroke_width(2)))?)
}

fn font(size: u32, alignment: HPos) -> TextStyle<'static> {
    TextStyle::from(("sans-serif", size)).pos(Pos::new(alignment, VPos::Center))
}

fn tick_label(tick: u64) -> String {
    let units = [(1_000_000_000_000, "T"), (1_000_000_000, "G"), (1_000_000, "M"), (1000, "k")];
    match units.into_iter().find(|&(unit, _)| tick >= unit && tick.is_multiple_of(unit)) {
        Some((unit, letter)) => format!("{}{letter}", tick / unit),
        None => tick.to_string(),
    }
}

/// The back end escapes markup, but not the characters that XML forbids.
fn printable(title: &str) -> String {
    let visible = |letter: char| match letter {
        _ if letter.is_whitespace() => ' ',
        _ if letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}') => '\u{fffd}',
        _ => letter,
    };
    let ellipsis = title.chars().nth(MAX_TITLE_CHARS).map(|_| '…');
    title.chars().take(MAX_TITLE_CHARS).map(visible).chain(ellipsis).collect()
}
