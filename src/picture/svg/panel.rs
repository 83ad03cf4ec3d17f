//! Draws a panel flat: its track, its frames, and each item as a tile, a ball or a part of a piece.

use std::f64::consts::{PI, TAU};

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::{FAINT_INK, Figure, GAP, INK, PEN, Point, bounds, boxed, escaped, through};
use crate::picture::{Arrangement, Colour, Ink, Item, Panel, SHADED, UNKNOWN};

const CELL: f64 = 40.0;
/// From one bead of a ring or an oval to the next.
const PITCH: f64 = 43.0;
const NOTE_HEIGHT: f64 = 16.0;
const WIDEST: f64 = 620.0;
const HOLE: &str = r##"class="hole" fill="#eeebe4" stroke="#cfcabf""##;
const TILE: &str = r##"class="tile" fill="#fff" stroke="#8a8f99""##;
const FRAME: &str = r##"class="frame" fill="#dcd8ce" stroke="#5b606b" stroke-width="2""##;

pub(super) struct Geometry<'a> {
    pub panel: &'a Panel,
    /// Of a square cell, which widens for long labels.
    pub size: Point,
    pub centres: Vec<Point>,
    /// It shows places, and they do not fill their box.
    pub has_gaps: bool,
    /// For a ring or an oval: the radius of its bends, and half the length of its straights.
    track: Option<(f64, f64)>,
    /// The number and the top left corner of each layer, if there are several.
    layers: Vec<(i64, Point)>,
}

/// `first` is the number of its first item.
pub(super) fn draw(panel: &Panel, first: usize) -> Figure {
    let geometry = Geometry::new(panel);
    let mut reach = (0..panel.items.len()).flat_map(|at| geometry.corners(at)).collect_vec();
    let mut body = geometry.track(&mut reach);
    body.extend(panel.frames.iter().filter(|_| !geometry.is_paper()).map(|frame| geometry.frame(frame, &mut reach)));
    for &(layer, (x, y)) in &geometry.layers {
        body += &note((x, y - 6.0), "start", &format!("layer {layer}"));
        reach.extend([(x, y - NOTE_HEIGHT), (x + 48.0, y)]);
    }
    for (at, item) in panel.items.iter().enumerate().filter(|(_, item)| !item.note.is_empty()) {
        let (x, y) = geometry.note_spot(at);
        body += &note((x, y + 4.0), "middle", &item.note);
        let half = item.note.width() as f64 * 3.5;
        reach.extend([(x - half, y - 7.0), (x + half, y + 7.0)]);
    }
    let (outlines, labelled) = geometry.pieces();
    // What can travel is drawn over what cannot.
    for (at, item) in panel.items.iter().enumerate().sorted_by_key(|(_, item)| !item.is_vacant()) {
        let (x, y) = geometry.centres[at];
        let is_on_paper = geometry.is_paper() && item.piece.is_none();
        let shapes = if is_on_paper { geometry.cell(at) } else { geometry.shapes(at, item, &outlines[at]) };
        let label = match &panel.marks {
            Some(marks) if !marks.links.is_empty() => String::new(),
            _ if labelled[at] => geometry.words(at),
            _ => String::new(),
        };
        body += &format!("<g data-item=\"{}\" data-at=\"{x:.1} {y:.1}\">{shapes}{label}</g>\n", first + at);
    }
    if !panel.is_round {
        body.extend(panel.frames.iter().map(|frame| geometry.border(frame)));
    }
    body.extend(panel.marks.iter().map(|marks| geometry.marks(marks, &mut reach)));
    boxed(body, bounds(reach), 3.0)
}

fn note((x, y): Point, anchor: &str, words: &str) -> String {
    let style = format!(r#"class="faint" fill="{FAINT_INK}" font-size="12" text-anchor="{anchor}""#);
    format!(r#"<text x="{x:.1}" y="{y:.1}" {style}>{}</text>"#, escaped(words))
}

impl<'a> Geometry<'a> {
    fn new(panel: &'a Panel) -> Self {
        let longest =
            panel.items.iter().map(|item| item.label.width().max(item.note.width() * 3 / 4)).max().unwrap_or(0);
        let side = CELL / (panel.block.unwrap_or(1) as f64).powf(0.75);
        let is_stretched = !panel.is_round
            && (panel.marks.is_none() || longest > 3)
            && panel.block.is_none()
            && panel.arrangement == Arrangement::Squares;
        let size = (if is_stretched { side.max(longest as f64 * 9.0 + 12.0) } else { side }, side);
        // A long row of joined cells is narrowed, so that a small screen need not shrink its height too.
        let [_, rows, columns] = panel.extent();
        let is_long = is_stretched
            && columns > 2 * rows + 8
            && panel.items.iter().all(|item| item.piece.is_some() || item.is_vacant());
        let size = if is_long && longest == 1 { (side * 0.35, side * 1.3) } else { size };
        let has_gaps =
            (panel.items.len() as i64) < rows * columns && panel.items.iter().any(|item| item.place.is_some());
        let mut geometry = Self { panel, size, has_gaps, centres: Vec::new(), track: None, layers: Vec::new() };
        match panel.arrangement {
            Arrangement::Ring | Arrangement::Oval => geometry.go_round(),
            _ => geometry.tile(),
        }
        geometry
    }

    fn tile(&mut self) {
        let (items, [layers, rows, columns]) = (&self.panel.items, self.panel.extent());
        let (across, mut down) = match self.panel.arrangement {
            Arrangement::Hexagons => (CELL / 2.0, CELL * 0.75f64.sqrt()),
            Arrangement::Triangles => (CELL * 0.7, CELL * 0.7 * 3f64.sqrt()),
            _ => self.size,
        };
        if self.panel.arrangement == Arrangement::Squares && items.iter().any(|item| !item.note.is_empty()) {
            down += NOTE_HEIGHT;
        }
        let width = columns as f64 * across + GAP;
        let height = rows as f64 * down + GAP + NOTE_HEIGHT;
        let lines = (layers as usize).div_ceil(((WIDEST / width) as usize).max(1)).max(1);
        let abreast = (layers as usize).div_ceil(lines).max(1) as i64;
        let corner = |layer: i64| ((layer % abreast) as f64 * width, (layer / abreast) as f64 * height);
        let centre = |item: &Item| {
            let (x, y) = corner(item.cell[0]);
            (x + (item.cell[2] as f64 + 0.5) * across, y + (item.cell[1] as f64 + 0.5) * down)
        };
        self.centres = items.iter().map(centre).collect();
        self.layers = (0..layers).filter(|_| layers > 1).map(|layer| (layer, corner(layer))).collect();
    }

    /// Clockwise, with the first item at the top, or else the first frame.
    fn go_round(&mut self) {
        let count = self.panel.items.len() as f64;
        let (radius, straight) = match self.panel.arrangement {
            Arrangement::Oval if count >= 10.0 => {
                let bend = (count / 4.0).clamp(4.5, 7.0);
                (bend * PITCH / PI, (count - 2.0 * bend) * PITCH / 4.0)
            }
            _ => ((count * PITCH * 1.1 / TAU).max(PITCH), 0.0),
        };
        let half = 2.0 * straight + PI * radius;
        let top = self.panel.frames.first().map_or(0.0, |frame| frame[0] as f64 + (frame.len() - 1) as f64 / 2.0);
        let centre = |at: usize| {
            let way = ((at as f64 - top) / count * 2.0 * half + straight).rem_euclid(2.0 * half);
            let (sign, way) = if way < half { (1.0, way) } else { (-1.0, way - half) };
            let angle = (way - 2.0 * straight).max(0.0) / radius;
            (sign * ((way - straight).min(straight) + radius * angle.sin()), -sign * radius * angle.cos())
        };
        self.centres = (0..self.panel.items.len()).map(centre).collect();
        self.track = Some((radius, straight));
    }

    pub fn corners(&self, at: usize) -> Vec<Point> {
        let ((x, y), cell) = (self.centres[at], self.panel.items[at].cell);
        let offsets = match self.panel.arrangement {
            Arrangement::Hexagons => {
                let half = CELL / 2.0;
                let rise = CELL / 12f64.sqrt();
                vec![(0.0, -2.0 * rise), (half, -rise), (half, rise), (0.0, 2.0 * rise), (-half, rise), (-half, -rise)]
            }
            Arrangement::Triangles => {
                let half = CELL * 0.7;
                let rise = CELL * 0.35 * 3f64.sqrt() * pointing(cell);
                vec![(0.0, -rise), (half, rise), (-half, rise)]
            }
            _ => {
                let half = self.size.0 / 2.0;
                let rise = self.size.1 / 2.0;
                vec![(-half, -rise), (half, -rise), (half, rise), (-half, rise)]
            }
        };
        offsets.into_iter().map(|(right, down)| (x + right, y + down)).collect()
    }

    fn note_spot(&self, at: usize) -> Point {
        let (x, y) = self.centres[at];
        let Some((radius, straight)) = self.track else { return (x, y + self.size.1 / 2.0 + NOTE_HEIGHT / 2.0) };
        let outwards = (CELL / 2.0 + NOTE_HEIGHT + 4.0) / radius;
        (x + (x - x.clamp(-straight, straight)) * outwards, y + y * outwards)
    }

    /// A ring is a plate, and an oval is a groove.
    fn track(&self, reach: &mut Vec<Point>) -> String {
        let Some((radius, straight)) = self.track else { return String::new() };
        let outer = radius + CELL / 2.0 + 7.0;
        let inner = radius - CELL / 2.0 - 7.0;
        reach.extend([(-straight - outer, -outer), (straight + outer, outer)]);
        let stadium = |radius: f64| {
            let left = -straight - radius;
            let width = 2.0 * (straight + radius);
            let height = 2.0 * radius;
            format!(r#"x="{left:.1}" y="{:.1}" width="{width:.1}" height="{height:.1}" rx="{radius:.1}""#, -radius)
        };
        let island = if straight > 0.0 { format!("<rect {} {TILE}/>", stadium(inner)) } else { String::new() };
        format!("<rect {} {HOLE} stroke-width=\"2\"/>{island}", stadium(outer))
    }

    /// What lies under the items of a frame. On a track it is a disc, if there is room for one.
    fn frame(&self, frame: &[usize], reach: &mut Vec<Point>) -> String {
        let Some((bend, straight)) = self.track else { return self.rectangle(frame, FRAME) };
        let from = self.centres[frame[0]];
        let to = self.centres[frame[frame.len() - 1]];
        let x = (from.0 + to.0) / 2.0;
        let y = (from.1 + to.1) / 2.0;
        let radius = (from.0 - x).hypot(from.1 - y) + PITCH / 2.0;
        if straight > 0.0 && radius + CELL / 2.0 < 2.0 * bend && frame.len() as f64 * PITCH < 2.2 * radius {
            reach.extend([(x - radius, y - radius), (x + radius, y + radius)]);
            return format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius:.1}" {FRAME}/>"#);
        }
        let way = through(frame.iter().chain(frame.last()).map(|&at| self.centres[at]));
        format!(r##"<path d="{way}" fill="none" stroke="#8a8f99" stroke-width="{}"/>"##, CELL + 6.0)
    }

    fn border(&self, frame: &[usize]) -> String {
        self.rectangle(frame, &format!(r#"class="border" fill="none" stroke="{INK}" stroke-width="2.5""#))
    }

    fn rectangle(&self, frame: &[usize], style: &str) -> String {
        let ((x, y), high) = bounds(frame.iter().flat_map(|&at| self.corners(at)));
        let width = high.0 - x;
        let height = high.1 - y;
        let corner = if self.panel.is_round {
            12
        } else if self.is_paper() {
            0
        } else {
            4
        };
        format!(r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" rx="{corner}" {style}/>"#)
    }

    /// For each item, the sides where its piece ends, and whether it bears a label: one of each joined group does.
    fn pieces(&self) -> (Vec<String>, Vec<bool>) {
        let items = &self.panel.items;
        let sides = |at: usize| self.corners(at).into_iter().circular_array_windows().map(move |side| (at, side));
        let middle = |[a, b]: [Point; 2]| [a.0 + b.0, a.1 + b.1].map(|sum| (sum + 0.123).round() as i64);
        let joined = (0..items.len()).filter(|&at| items[at].piece.is_some() && !self.panel.is_round);
        let sides = joined.flat_map(sides).collect_vec();
        let owners = sides.iter().map(|&(at, side)| ((items[at].piece, middle(side)), at)).into_group_map();
        let (mut outlines, mut neighbours) = (vec![String::new(); items.len()], vec![Vec::new(); items.len()]);
        for (at, side) in sides {
            match &owners[&(items[at].piece, middle(side))][..] {
                [_] => outlines[at] += &through(side),
                both => neighbours[at].extend_from_slice(both),
            }
        }
        let (mut labelled, mut is_grouped) = (vec![false; items.len()], vec![false; items.len()]);
        for at in 0..items.len() {
            let mut waiting = vec![at];
            let mut group = Vec::new();
            while let Some(next) = waiting.pop() {
                if !std::mem::replace(&mut is_grouped[next], true) {
                    group.push(next);
                    waiting.extend(&neighbours[next]);
                }
            }
            let (low, high) = bounds(group.iter().map(|&at| self.centres[at]));
            let off_centre = |at: usize| {
                let (x, y) = self.centres[at];
                ((2.0 * x - low.0 - high.0).hypot(2.0 * y - low.1 - high.1) + 0.123).round() as i64
            };
            // The last is drawn over the others, so that its label may spill onto them.
            if let Some(&chosen) = group.iter().min_by_key(|&&at| (off_centre(at), std::cmp::Reverse(at))) {
                labelled[chosen] = true;
            }
        }
        (outlines, labelled)
    }

    fn shapes(&self, at: usize, item: &Item, outline: &str) -> String {
        let (x, y) = self.centres[at];
        let paint = match item.colour {
            Some(colour) if item.piece.is_some() && !self.panel.is_round => {
                let shape = through(self.corners(at));
                let ink = Colour::BLACK;
                let edge = format!(r#"<path d="{outline}" stroke="{ink}" stroke-width="2"/>"#);
                let edge = if outline.is_empty() { "" } else { &edge };
                return format!(r#"<path d="{shape}Z" fill="{colour}" stroke="{colour}" stroke-width=".6"/>{edge}"#);
            }
            Some(colour) => format!(r#"fill="{colour}" stroke="{}""#, colour.mixed(Colour::BLACK, 0.4)),
            None if item.label.trim().is_empty() => r#"fill="none" pointer-events="all""#.into(),
            None if item.is_vacant() => HOLE.into(),
            None if item.label == UNKNOWN => format!(r#"{TILE} stroke-dasharray="3 4""#),
            None => TILE.into(),
        };
        if self.panel.is_round {
            let is_socket = item.is_vacant() && item.colour.is_none();
            let ball = format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="{}" {paint}/>"#, if is_socket { 13 } else { 18 });
            let shine = format!(r##"<path d="M{:.1} {:.1}q3-8 11-9" fill="none" stroke="#fff""##, x - 13.5, y - 5.0);
            let shine = item.colour.map(|_| format!(r#"{shine} stroke-width="2.5" opacity=".55"/>"#));
            return ball + &shine.unwrap_or_default();
        }
        if self.panel.arrangement != Arrangement::Squares || self.panel.block.is_some() {
            return format!(r#"<path d="{}Z" {paint}/>"#, through(self.corners(at)));
        }
        let width = self.size.0 - 3.0;
        let height = self.size.1 - 3.0;
        let x = x - width / 2.0;
        let y = y - height / 2.0;
        format!(r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" rx="4" {paint}/>"#)
    }

    pub fn label(&self, at: usize, label: &str, ink: Ink) -> String {
        let (item, (x, mut y)) = (&self.panel.items[at], self.centres[at]);
        if matches!(label.trim(), "" | "·") {
            return String::new();
        }
        if self.panel.arrangement == Arrangement::Triangles {
            y += CELL * 0.2 * pointing(item.cell);
        }
        let room = if self.size.0 < self.size.1 {
            self.size.0
        } else if self.panel.is_round {
            self.size.0 - 12.0
        } else {
            self.size.0 - 4.0
        };
        let is_symbol = label.width() == 1 && !label.is_ascii() && !label.starts_with(char::is_alphabetic);
        let largest = self.size.1 * 0.3 + if is_symbol { 14.0 } else { 6.0 };
        let size = (room / label.width().max(1) as f64 / 0.68).min(largest);
        let weight = if ink == Ink::Entered { 400 } else { 600 };
        let ink = match item.colour {
            Some(colour) => format!(r#"fill="{}""#, colour.ink()),
            None if item.label == SHADED && self.is_paper() => r##"class="knockout" fill="#fff""##.into(),
            None if ink == Ink::Entered => format!(r#"class="pen" fill="{PEN}""#),
            None => format!(r#"class="ink" fill="{INK}""#),
        };
        let style = format!(r#"font-size="{size:.1}" font-weight="{weight}" text-anchor="middle" {ink}"#);
        format!(r#"<text x="{x:.1}" y="{:.1}" {style}>{}</text>"#, y + size * 0.36, escaped(label))
    }
}

/// 1 for a triangle that points up, and -1 for one that points down.
fn pointing([_, row, column]: [i64; 3]) -> f64 {
    if (row + column) % 2 == 0 { 1.0 } else { -1.0 }
}
