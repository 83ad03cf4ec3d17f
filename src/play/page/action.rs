//! What the page may ask.

use serde::Deserialize;

use super::session::Bookmark;
use crate::ir::PlaceId;
use crate::play::hand::Twist;

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "lowercase")]
pub enum Action {
    Look,
    Enter {
        text: String,
    },
    /// A drag or a tap that no legal move fits. `way` is in rows and columns.
    Try {
        item: usize,
        onto: Option<usize>,
        way: [f64; 2],
    },
    Write {
        place: PlaceId,
        position: Option<u16>,
    },
    Undo,
    Redo,
    Seek {
        at: usize,
    },
    Reset,
    /// At random, or by these moves from the initial values.
    Scramble {
        moves: Option<String>,
    },
    Original,
    Hint,
    /// The hint again, with time to think.
    Ponder,
    Next,
    Plan,
    Check,
    Hold {
        piece: usize,
    },
    Twist {
        twist: Twist,
    },
    /// Clockwise, unless it is `back`.
    Turn {
        back: bool,
    },
    Lift {
        item: usize,
    },
    Pose {
        turns: u8,
        apart: bool,
    },
    /// Begins a painting, or gives it up.
    Easel {
        on: bool,
    },
    Paint {
        place: PlaceId,
        position: u16,
    },
    /// Plays from the painting.
    Painted,
    Set {
        name: String,
        value: String,
    },
    Start {
        name: String,
    },
    Coach {
        on: bool,
    },
    Defaults,
    Restore {
        position: Bookmark,
    },
}
