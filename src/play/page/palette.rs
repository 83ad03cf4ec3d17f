//! How values look, for the keys that enter them and the key to the picture.

use itertools::Itertools;
use serde::Serialize;

use crate::driver::Puzzle;
use crate::ir::PlaceId;
use crate::picture::{Artist, Item, Picture};
use crate::play::story::sample;

const MOST_SECRETS: usize = 60;
/// A place with more values gets no keys.
const MOST_KEYS: usize = 64;

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Swatch {
    label: String,
    colour: Option<String>,
    ink: Option<String>,
    /// What it stands for.
    words: String,
}

impl Swatch {
    fn of(item: &Item, words: String) -> Self {
        let [colour, ink] =
            [item.colour, item.colour.map(|colour| colour.ink())].map(|colour| colour.map(|it| it.to_string()));
        Self { label: item.label.clone(), colour, ink, words }
    }
}

/// The coloured labels that a secret may be drawn with.
pub fn of_secrets(puzzle: &Puzzle, artist: &Artist) -> Vec<Swatch> {
    let starts = sample(&puzzle.starts, MOST_SECRETS).filter(|_| puzzle.is_hidden());
    let pictures = starts.map(|start| artist.draw(&start.state, &[])).collect_vec();
    let items = pictures.iter().flat_map(Picture::items).filter(|item| item.colour.is_some());
    items.map(|item| Swatch::of(item, String::new())).unique().collect()
}

/// With secrets, the picture has only question marks at first, so some possible states are looked at too.
pub fn key(puzzle: &Puzzle, artist: &Artist, picture: &Picture) -> Vec<Swatch> {
    let starts = sample(&puzzle.starts, 4).filter(|_| puzzle.is_hidden());
    let others = starts.map(|start| artist.draw(&start.state, &[])).collect_vec();
    let panels = others.iter().chain((!puzzle.is_hidden()).then_some(picture)).flat_map(|picture| &picture.panels);
    let meanings =
        panels.flat_map(|panel| panel.meanings.iter().map(|(words, at)| Swatch::of(&panel.items[*at], words.clone())));
    meanings.filter(|swatch| swatch.label != "·").unique_by(|swatch| swatch.words.clone()).collect()
}

/// One for each value of a place, as it is drawn there if it is.
pub fn keys(puzzle: &Puzzle, artist: &Artist, state: &[u16], place: PlaceId) -> Vec<Swatch> {
    let program = &puzzle.program;
    let swatch = |(position, value)| {
        let mut state = state.to_vec();
        state[place as usize] = position as u16;
        let words = program.plainly(value);
        let picture = artist.draw_if_fit(&state);
        match picture.items().find(|item| item.place == Some(place)) {
            Some(item) => Swatch::of(item, words),
            None => Swatch { label: words.clone(), colour: None, ink: None, words },
        }
    };
    Some(program.layout.domain(place))
        .filter(|values| values.len() <= MOST_KEYS)
        .iter()
        .flat_map(|values| values.iter())
        .enumerate()
        .map(swatch)
        .collect()
}
