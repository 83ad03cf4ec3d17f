//! Draws in SVG. A [`Figure`] is a box of shapes, and boxes are stacked and flowed into a document.
//!
//! Shapes carry the colours of a light page, and classes by which the web page restyles them.

mod building;
mod chart;
mod panel;
mod paper;
mod solid;

use unicode_width::UnicodeWidthStr;

use super::{Panel, Picture};
use crate::diagnostic::harmless;

const INK: &str = "#23262d";
const FAINT_INK: &str = "#666c78";
/// What is entered on a sheet.
const PEN: &str = "#1f63b8";
const MARGIN: f64 = 16.0;
pub const GAP: f64 = 18.0;

#[derive(Clone, Debug, Default)]
pub struct Figure {
    width: f64,
    height: f64,
    body: String,
}

type Point = (f64, f64);

impl Picture {
    /// Each item is a group with its number in `data-item`.
    pub fn figure(&self) -> Figure {
        let mut first = 0;
        let figure = |panel: &Panel| {
            let mut parts = Vec::from_iter((!panel.caption.is_empty()).then(|| Figure::remark(&panel.caption)));
            parts.push(panel::draw(panel, first));
            first += panel.items.len();
            let flat = Figure::stack(parts, 4.0);
            if panel.is_cubic {
                Figure::flow([flat, solid::draw(&panel.posed())], if panel.pose.is_below { 0.0 } else { 900.0 })
            } else {
                flat
            }
        };
        let legend =
            (!self.legend.is_empty()).then(|| Figure::stack(self.legend.iter().map(|line| Figure::line(line)), 0.0));
        Figure::stack(self.panels.iter().map(figure).chain(legend), GAP / 2.0)
    }
}

impl Panel {
    /// A piece on its own.
    pub fn figure(&self) -> Figure {
        if self.is_cubic { solid::draw(self) } else { panel::draw(self, 0) }
    }
}

impl Figure {
    pub fn heading(words: &str) -> Self {
        Self::words(words, 17.0, &format!(r#"class="ink" fill="{INK}" font-weight="bold""#))
    }

    pub fn line(words: &str) -> Self {
        Self::words(words, 14.0, &format!(r#"class="ink" fill="{INK}""#))
    }

    pub fn remark(words: &str) -> Self {
        Self::words(words, 12.0, &format!(r#"class="faint" fill="{FAINT_INK}""#))
    }

    /// No font is at hand to measure with, so the width allows for a broad one.
    fn words(words: &str, size: f64, style: &str) -> Self {
        let body = format!(r#"<text y="{size}" font-size="{size}" {style}>{}</text>"#, escaped(words));
        let breadth = if style.contains("bold") { 0.64 } else { 0.56 };
        Self { width: words.width() as f64 * size * breadth, height: size * 1.35, body }
    }

    /// One below another.
    pub fn stack(parts: impl IntoIterator<Item = Self>, gap: f64) -> Self {
        let mut whole = Self::default();
        for part in parts {
            whole.add((0.0, if whole.body.is_empty() { 0.0 } else { whole.height + gap }), part);
        }
        whole
    }

    /// Side by side, in rows no wider than this.
    pub fn flow(parts: impl IntoIterator<Item = Self>, widest: f64) -> Self {
        let mut whole = Self::default();
        let mut corner = (0.0, 0.0);
        for part in parts {
            if corner.0 > 0.0 && corner.0 + part.width > widest {
                corner = (0.0, whole.height + GAP);
            }
            let width = part.width;
            whole.add(corner, part);
            corner.0 += width + GAP;
        }
        whole
    }

    pub fn scaled(self, scale: f64) -> Self {
        let body = format!(r#"<g transform="scale({scale:.3})">{}</g>"#, self.body);
        Self { width: self.width * scale, height: self.height * scale, body }
    }

    /// Shrunk, if it is wider than this.
    pub fn within(self, width: f64) -> Self {
        let scale = width / self.width;
        if scale < 1.0 { self.scaled(scale) } else { self }
    }

    /// With blank space to make it at least this wide, so that the parts of a flow line up.
    pub fn widened(self, width: f64) -> Self {
        Self { width: self.width.max(width), ..self }
    }

    /// On a card of its own.
    pub fn framed(self) -> Self {
        const PADDING: f64 = 10.0;
        let width = self.width + 2.0 * PADDING;
        let height = self.height + 2.0 * PADDING;
        let body = format!(r##"<rect width="{width:.1}" height="{height:.1}" rx="8" fill="#fff" stroke="#cfcabf"/>"##);
        let mut card = Self { width, height, body };
        card.add((PADDING, PADDING), self);
        card
    }

    pub fn width(&self) -> f64 {
        self.width
    }

    /// A file, on its own sheet of paper.
    pub fn document(&self, title: &str) -> String {
        let width = (self.width + 2.0 * MARGIN).ceil();
        let height = (self.height + 2.0 * MARGIN).ceil();
        let paper = format!(r##"<rect width="{width}" height="{height}" rx="8" fill="#fbfaf7"/>"##);
        let body = format!(r#"<g transform="translate({MARGIN} {MARGIN})">{}</g>"#, self.body);
        root(width, height, &format!("\n<title>{}</title>\n{paper}\n{body}\n", escaped(title))) + "\n"
    }

    /// For a page.
    pub fn element(&self) -> String {
        root(self.width.ceil(), self.height.ceil(), &self.body)
    }

    fn add(&mut self, (x, y): Point, part: Self) {
        self.body += &format!("<g transform=\"translate({x:.1} {y:.1})\">{}</g>\n", part.body);
        self.width = self.width.max(x + part.width);
        self.height = self.height.max(y + part.height);
    }
}

fn root(width: f64, height: f64, body: &str) -> String {
    let size = format!(r#"width="{width}" height="{height}" viewBox="0 0 {width} {height}""#);
    let style = r#"font-family="system-ui, sans-serif" stroke-linejoin="round" stroke-linecap="round""#;
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>{body}</svg>"#)
}

fn escaped(words: &str) -> String {
    let words = harmless(words).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    words.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// The `d` of a path through these points.
fn through(points: impl IntoIterator<Item = Point>) -> String {
    let step = |(at, (x, y)): (usize, Point)| format!("{}{x:.1} {y:.1}", if at == 0 { 'M' } else { 'L' });
    points.into_iter().enumerate().map(step).collect()
}

/// The top left and bottom right corners of the box around these points.
fn bounds(points: impl IntoIterator<Item = Point>) -> (Point, Point) {
    let grow = |a: (Point, Point), b: (Point, Point)| {
        ((a.0.0.min(b.0.0), a.0.1.min(b.0.1)), (a.1.0.max(b.1.0), a.1.1.max(b.1.1)))
    };
    points.into_iter().map(|point| (point, point)).reduce(grow).unwrap_or_default()
}

/// Shapes that were drawn anywhere, boxed.
fn boxed(body: String, (low, high): (Point, Point), margin: f64) -> Figure {
    let body = format!(r#"<g transform="translate({:.1} {:.1})">{body}</g>"#, margin - low.0, margin - low.1);
    Figure { width: high.0 - low.0 + 2.0 * margin, height: high.1 - low.1 + 2.0 * margin, body }
}
