//! Draws a grid as a puzzle book does: ruled cells, the clues in and around them, borders, and lines.

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::panel::Geometry;
use super::{FAINT_INK, INK, PEN, Point, bounds, escaped, through};
use crate::picture::sheet::{Marks, Stroke};
use crate::picture::show::ON;
use crate::picture::{Arrangement, Ink, SHADED};

const CLUE_SIZE: f64 = 17.0;
/// From one word of a margin to the next.
const CLUE_PITCH: f64 = 21.0;
const CAGE_INSET: f64 = 3.5;
const STRAND_GAP: f64 = 7.0;

impl Geometry<'_> {
    pub fn is_paper(&self) -> bool {
        self.panel.marks.is_some() && self.panel.arrangement == Arrangement::Squares && !self.panel.is_round
    }

    /// Whether it is a sign that stands between the cells of a grid with gaps, and has no cell of its own.
    fn is_sign(&self, at: usize) -> bool {
        let item = &self.panel.items[at];
        self.has_gaps && item.place.is_none() && item.colour.is_none() && item.label != SHADED
    }

    pub fn cell(&self, at: usize) -> String {
        let item = &self.panel.items[at];
        if self.is_sign(at) {
            return format!(r#"<path d="{}Z" fill="none"/>"#, through(self.corners(at)));
        }
        let is_ruled = self.panel.marks.as_ref().is_some_and(|marks| marks.lines.is_empty());
        let fill = match item.colour {
            Some(colour) => format!(r#"fill="{colour}""#),
            None if item.label == SHADED && !is_ruled => r##"class="frame" fill="#dcd8ce""##.into(),
            None if item.label == SHADED && item.ink == Ink::Entered => format!(r#"class="pen" fill="{PEN}""#),
            None if item.label == SHADED => format!(r#"class="ink" fill="{INK}""#),
            None => r##"class="tile" fill="#fff""##.into(),
        };
        format!(
            r##"<path d="{}Z" {fill} stroke="#a9adb5" stroke-width="{}"/>"##,
            through(self.corners(at)),
            u8::from(is_ruled)
        )
    }

    /// The label, the clue and what is in the corner. A clue gives way to a label, and goes into the corner too.
    pub fn words(&self, at: usize) -> String {
        let item = &self.panel.items[at];
        let is_shaded = item.label == SHADED && (self.is_paper() || item.colour.is_some());
        // A coloured ball needs no mark to say that it is there.
        let is_shaded = is_shaded || item.label == ON && item.colour.is_some() && self.panel.is_round;
        let (middle, aside) = match item.is_vacant() || is_shaded {
            true if is_shaded || !item.clue.is_empty() => (self.label(at, &item.clue, Ink::Given), ""),
            _ => (self.label(at, &item.label, item.ink), item.clue.as_str()),
        };
        let corner = [&item.corner, aside].into_iter().filter(|words| !words.is_empty()).join(" ");
        if corner.is_empty() {
            return middle;
        }
        let (x, y) = (self.centres[at].0 - self.size.0 / 2.0 + 5.0, self.centres[at].1 - self.size.1 / 2.0 + 13.0);
        let size = (self.size.0 / corner.width() as f64 * 1.4).min(10.0);
        let ink =
            item.colour.map_or(format!(r#"class="ink" fill="{INK}""#), |colour| format!(r#"fill="{}""#, colour.ink()));
        format!(r#"{middle}<text x="{x:.1}" y="{y:.1}" font-size="{size:.1}" {ink}>{}</text>"#, escaped(&corner))
    }

    /// All that lies over the cells and around them.
    pub fn marks(&self, marks: &Marks, reach: &mut Vec<Point>) -> String {
        let border = |way: String, style: &str| match way.is_empty() {
            true => way,
            false => format!(r#"<path class="border" d="{way}" fill="none" stroke="{INK}" {style}/>"#),
        };
        let mut body = border(self.borders(&marks.cages, CAGE_INSET), r#"stroke-width=".9" stroke-dasharray="3 3""#);
        body += &border(self.borders(&marks.regions, 0.0), r#"stroke-width="2.5""#);
        if marks.lines.is_empty() && self.is_paper() {
            let cells = (0..self.centres.len()).map(|at| (!self.is_sign(at)).then_some(0)).collect_vec();
            body += &border(self.borders(&cells, 0.0), r#"stroke-width="2.5""#);
        }
        let corner = |[row, column]: [usize; 2]| (column as f64 * self.size.0, row as f64 * self.size.1);
        body.extend(marks.lines.iter().map(|(ends, stroke)| strands(ends.map(corner), stroke)));
        for (x, y) in marks.lines.iter().flat_map(|line| line.0).unique().map(corner) {
            body += &format!(r#"<circle class="ink" cx="{x:.1}" cy="{y:.1}" r="2.5" fill="{INK}"/>"#);
            reach.extend([(x - 3.0, y - 3.0), (x + 3.0, y + 3.0)]);
        }
        body.extend(marks.links.iter().map(|(ends, stroke)| strands(ends.map(|at| self.centres[at]), stroke)));
        body.extend((0..self.centres.len()).filter(|_| !marks.links.is_empty()).map(|at| self.node(at)));
        body + &self.margins(marks, reach)
    }

    /// The words of an item that links may pass under. A number is ringed, to stand clear of them.
    fn node(&self, at: usize) -> String {
        let (item, (x, y)) = (&self.panel.items[at], self.centres[at]);
        let is_ringed = item.colour.is_none()
            && [&item.clue, &item.label].iter().any(|words| words.starts_with(char::is_alphanumeric));
        let ring = format!(
            r##"<circle class="tile node" cx="{x:.1}" cy="{y:.1}" r="14" fill="#fff" stroke="{INK}" stroke-width="1.5"/>"##
        );
        if is_ringed { ring + &self.words(at) } else { self.words(at) }
    }

    /// The sides where a group ends, drawn so far inside it.
    fn borders(&self, groups: &[Option<usize>], inset: f64) -> String {
        let rounded = |(x, y): Point| [x, y].map(|part| (2.0 * part + 0.123).round() as i64);
        let middle = |[a, b]: [Point; 2]| rounded((a.0 + b.0, a.1 + b.1));
        let sides =
            |at: usize| self.corners(at).into_iter().circular_array_windows().map(move |side| (groups[at], side));
        let sides = (0..groups.len()).filter(|&at| groups[at].is_some()).flat_map(sides).collect_vec();
        let uses = sides.iter().map(|&(group, side)| (group, middle(side))).counts();
        let outer = sides.into_iter().filter(|&(group, side)| uses[&(group, middle(side))] == 1).collect_vec();
        let normal = |[a, b]: [Point; 2]| {
            let length = (b.0 - a.0).hypot(b.1 - a.1);
            ((a.1 - b.1) / length, (b.0 - a.0) / length)
        };
        let meeting = outer
            .iter()
            .flat_map(|&(group, side)| side.map(|end| ((group, rounded(end)), normal(side))))
            .into_group_map();
        let inward = |group: Option<usize>, end: Point| match meeting[&(group, rounded(end))][..] {
            [a, b] => {
                let scale = inset / (1.0 + a.0 * b.0 + a.1 * b.1).max(0.5);
                (end.0 + (a.0 + b.0) * scale, end.1 + (a.1 + b.1) * scale)
            }
            _ => end,
        };
        outer.iter().map(|&(group, side)| through(side.map(|end| inward(group, end)))).collect()
    }

    fn margins(&self, marks: &Marks, reach: &mut Vec<Point>) -> String {
        let (_, (width, height)) = bounds((0..self.centres.len()).flat_map(|at| self.corners(at)));
        let mut body = String::new();
        for (side, margin) in marks.margins.iter().enumerate() {
            let longest = margin.values().flatten().map(|word| word.width()).max().unwrap_or(0);
            let pitch = if side < 2 { CLUE_PITCH } else { CLUE_PITCH.max(longest as f64 * 10.0 + 6.0) };
            for (&line, words) in margin {
                for (at, word) in words.iter().enumerate() {
                    let out = 4.0 + pitch * (0.5 + if side % 2 == 0 { words.len() - 1 - at } else { at } as f64);
                    let (x, y) = match side {
                        0 | 1 => ((line as f64 + 0.5) * self.size.0, if side == 0 { -out } else { height + out }),
                        _ => (if side == 2 { -out } else { width + out }, (line as f64 + 0.5) * self.size.1),
                    };
                    let style = format!(
                        r#"class="ink" fill="{INK}" font-size="{CLUE_SIZE}" font-weight="600" text-anchor="middle""#
                    );
                    body += &format!(
                        r#"<text x="{x:.1}" y="{:.1}" {style}>{}</text>"#,
                        y + CLUE_SIZE * 0.36,
                        escaped(word)
                    );
                    reach.extend([(x - pitch / 2.0, y - CLUE_PITCH / 2.0), (x + pitch / 2.0, y + CLUE_PITCH / 2.0)]);
                }
            }
        }
        body
    }
}

/// One that stands for a place is a group with that in `data-place`, and has an unseen diamond to be touched by.
fn strands([from, to]: [Point; 2], stroke: &Stroke) -> String {
    let length = (to.0 - from.0).hypot(to.1 - from.1).max(1.0);
    let (x, y) = (from.0.midpoint(to.0), from.1.midpoint(to.1));
    let strand = |strand: usize| {
        let shift = (strand as f64 - (stroke.strands - 1) as f64 / 2.0) * STRAND_GAP / length;
        through([from, to].map(|end| (end.0 + (from.1 - to.1) * shift, end.1 + (to.0 - from.0) * shift)))
    };
    let way: String = (0..stroke.strands).map(strand).collect();
    let drawn = match (stroke.strands, stroke.ink) {
        (0, Ink::Plain | Ink::Open) => String::new(),
        (0, _) => format!(
            r#"<path d="M{:.1} {:.1}l7 7m0-7l-7 7" stroke="{FAINT_INK}" stroke-width="1.3"/>"#,
            x - 3.5,
            y - 3.5
        ),
        (_, Ink::Entered) => format!(r#"<path class="pencil" d="{way}" stroke="{PEN}" stroke-width="3.5"/>"#),
        _ => format!(r#"<path class="border" d="{way}" stroke="{INK}" stroke-width="3.5"/>"#),
    };
    let Some(place) = stroke.place else { return drawn };
    let half = ((to.0 - from.0) / 2.0, (to.1 - from.1) / 2.0);
    let side = (-half.1 / length * length.min(40.0), half.0 / length * length.min(40.0));
    let target = through([from, (x + side.0, y + side.1), to, (x - side.0, y - side.1)]);
    format!(r#"<g data-place="{place}"><path d="{target}Z" fill="none" pointer-events="all"/>{drawn}</g>"#) + "\n"
}
