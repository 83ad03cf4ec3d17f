//! Animates the building of a packing of cubes, with a scene for each step. A viewer that does not animate, or whose
//! reader has asked for less motion, shows the finished packing.

use itertools::Itertools;

use super::solid::{Cube, Scene, project};
use super::{Figure, Point, bounds, boxed};
use crate::picture::Panel;
use crate::solution::{BuildingStep, Offset};

const STEP_SECONDS: f64 = 1.4;
/// The share of a step that passes before its pieces move, and before they come to rest.
const MOTION: [f64; 2] = [0.15, 0.8];
/// The finished packing stays for as long as this many steps take.
const PAUSE: usize = 2;
/// More cubes than this, in all scenes together, would make a file that no viewer plays.
const MOST_CUBES: usize = 50_000;

impl Panel {
    /// Each step comes with its caption. Nothing if there is too much to draw.
    pub fn building(&self, steps: &[(String, BuildingStep)]) -> Option<Figure> {
        if steps.is_empty() || steps.len() * self.items.len() > MOST_CUBES {
            return None;
        }
        let block = self.block.unwrap_or(1);
        let slots = (steps.len() + PAUSE) as f64;
        let timing = format!("{:.1}s infinite", slots * STEP_SECONDS);
        let percent = |slot: f64| format!("{:.3}%", 100.0 * slot / slots);
        let shown = |name: &str, from: f64, until: f64| {
            let [from, until] = [from, until].map(percent);
            let frames = format!("0%{{opacity:0}}{from}{{opacity:1}}{until},100%{{opacity:0}}");
            format!("@keyframes {name}{{{frames}}}.{name}{{animation:{name} step-end {timing}}}\n")
        };
        let finished = self.scene(|_| Some(([0; 3], false)));
        let mut reach = finished.reach().collect_vec();
        let mut style = shown("built", steps.len() as f64, slots);
        let mut body = format!("<g class=\"built\">{}</g>\n", finished.draw(2, ""));
        let mut captions = Figure::default();
        for (number, (caption, step)) in steps.iter().enumerate() {
            let slot = number as f64;
            let away = |piece| step.before.iter().find(|(other, _)| *other == piece).map(|&(_, away)| away);
            let scene = self.scene(|piece| Some((away(piece)?, step.pieces.contains(&piece))));
            let axis = step.offset.iter().position(|&distance| distance != 0).unwrap_or(0);
            let (x, y): Point = project(step.offset, block);
            let [from, until] = MOTION.map(|share| percent(slot + share));
            let frames = format!("0%,{from}{{transform:none}}{until},100%{{transform:translate({x:.1}px,{y:.1}px)}}");
            style +=
                &format!("@keyframes slide{number}{{{frames}}}.slide{number}{{animation:slide{number} {timing}}}\n");
            style += &shown(&format!("step{number}"), slot, slot + 1.0);
            let during = |shapes: String| format!("<g class=\"step{number}\" opacity=\"0\">{shapes}</g>\n");
            body += &during(scene.draw(axis, &format!("slide{number}")));
            reach.extend(scene.reach());
            let words = Figure::line(caption);
            captions.add((0.0, 0.0), Figure { body: during(words.body), ..words });
        }
        body += &format!("<style>@media not (prefers-reduced-motion:reduce){{\n{style}}}</style>");
        Some(Figure::stack([captions, boxed(body, bounds(reach), 3.0)], 4.0))
    }

    /// `stance` says of each piece that is to be seen how far it is from its own cells, and whether it moves.
    fn scene(&self, stance: impl Fn(usize) -> Option<(Offset, bool)>) -> Scene<'_> {
        let cubes = self.items.iter().filter_map(|item| {
            let (away, is_moving) = stance(item.piece?)?;
            Some(([0, 1, 2].map(|axis| item.cell[axis] + away[axis]), Cube { item, is_moving }))
        });
        Scene { cubes: cubes.collect(), block: self.block.unwrap_or(1) }
    }
}
