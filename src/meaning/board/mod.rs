//! Boards and pieces: shorthand for a place per cell, a counter per piece, and a move per placement.

mod grid;
mod isometries;
mod placements;
mod shape;

use std::sync::Arc;

use itertools::Itertools;

pub use grid::{Freedom, Grid, polyforms};
pub use isometries::Isometry;
pub use shape::{OPTIONAL, PLAIN, Shape};

use super::globals::Builder;
use super::tree::{self, Expr};
use super::values::picture::{Cell, cell_value};
use super::values::{Sequence, WORDS};
use super::{Evaluator, Fallible, Fault, GroundMove, Layout, MOST_PLACES, Origin, PlaceId, Value, grouped};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::limits::Stop;

const WIDEST_BLOCK: i64 = 1024;
/// The state variables of every board: whether each cell is covered, and how many of each piece are placed.
pub const VARIABLES: [&str; 2] = ["filled", "placed"];

#[derive(Debug)]
pub struct Board {
    pub span: Span,
    pub grid: Grid,
    /// The width of a block, in cells.
    pub step: i64,
    /// Cell `i` is place `i`.
    pub shape: Shape,
    /// For each cell, whether it may stay empty.
    pub is_optional: Vec<bool>,
    pub pieces: Vec<Piece>,
    /// Placement `i` is ground move `i`.
    pub placements: Vec<Placement>,
    /// These generate the board's group.
    pub isometries: Vec<Isometry>,
}

#[derive(Debug)]
pub struct Piece {
    /// Indexes `Project::pieces`.
    pub declaration: usize,
    pub arguments: Vec<Value>,
    /// With its arguments.
    pub name: String,
    pub shape: Shape,
    pub freedom: Freedom,
    /// The cells that it must lie within, sorted.
    pub within: Option<Vec<Cell>>,
    /// How many may be used, sorted; `None` for any number.
    pub copies: Option<Vec<usize>>,
    /// Pieces of one group need not be parted when a packing is taken apart.
    pub group: Option<u32>,
    /// The place that counts them, if they are counted.
    pub counter: Option<PlaceId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Placement {
    /// Indexes `Board::pieces`.
    pub piece: usize,
    /// Sorted indices into the board's cells, each with the mark of the piece's cell there.
    pub cells: Vec<(u32, char)>,
}

impl Board {
    pub fn is_goal(&self, state: &[u16]) -> bool {
        let has_enough = |piece: &Piece| match (&piece.copies, piece.counter) {
            (Some(copies), Some(counter)) => copies.contains(&state[counter as usize].into()),
            _ => true,
        };
        self.is_optional.iter().zip(state).all(|(&is_optional, &filled)| filled == 1 || is_optional)
            && self.pieces.iter().all(has_enough)
    }

    /// The places that a placement takes.
    pub fn takes(&self, placement: usize) -> impl Iterator<Item = PlaceId> + '_ {
        let Placement { piece, cells } = &self.placements[placement];
        cells.iter().map(|&(cell, _)| cell).chain(self.pieces[*piece].counter)
    }

    pub(super) fn build(
        builder: &mut Builder,
        declaration: &tree::Board,
        moves: &mut Vec<GroundMove>,
    ) -> Result<Option<Self>, Stop> {
        let project = builder.world.project.clone();
        let bare = builder.attempt(declaration.span, |builder| builder.evaluate(|it| Self::bare(it, declaration)))?;
        let Some((mut board, freedom)) = bare else { return Ok(None) };
        // Any other state has been reported, and would stand in the way of the cells.
        let mut is_whole = builder.world.layout.places.is_empty();
        for (at, piece) in project.pieces.iter().enumerate() {
            let add = |evaluator: &mut Evaluator| {
                evaluator.ground(&piece.family, &mut Vec::new(), &mut |evaluator, arguments| {
                    let piece = board.piece(evaluator, at, arguments, freedom)?;
                    board.pieces.push(piece);
                    board.place_last_piece(evaluator)
                })
            };
            is_whole &= builder.attempt(piece.name.span, |builder| builder.evaluate(add))?.is_some();
        }
        let finish = |builder: &mut Builder| {
            board.declare_state(builder)?;
            board.isometries = isometries::generators(&board, &mut builder.budget)?;
            Ok(())
        };
        if !is_whole || builder.attempt(declaration.span, finish)?.is_none() {
            return Ok(None);
        }
        builder.diagnostics.extend(
            board
                .wrong_volume(declaration.cells.span)
                .filter(|_| !project.diagnostics.iter().any(Diagnostic::is_error)),
        );
        moves.extend(board.moves());
        Ok(Some(board))
    }

    /// The board without pieces, and how they turn by default.
    fn bare(evaluator: &mut Evaluator, declaration: &tree::Board) -> Fallible<(Self, Freedom)> {
        let options = &declaration.options;
        let cells = &declaration.cells;
        let shape = evaluator.checked(cells, Shape::read)?;
        let grids = [Grid::Square, Grid::Cubic, Grid::Hex, Grid::Triangle, Grid::Spheres];
        let grid =
            word(evaluator, options.get("grid"), "grid")?.map_or(grids[usize::from(shape.is_solid)], |at| grids[at]);
        let shape = shape.on(grid).map_err(|fault| fault.at(cells.span))?;
        Layout::room_for(evaluator.world.layout.places.len() + shape.cells.len())?;
        let step = |step: &Value| match (step.int()?, grid) {
            (_, Grid::Hex | Grid::Triangle | Grid::Spheres) => {
                Err(Fault::new(Code::WrongOption, "only squares and cubes make blocks").help("remove `step`"))
            }
            (step @ 1..=WIDEST_BLOCK, _) => Ok(step),
            (step, _) => Err(Fault::new(Code::WrongValue, format!("a block cannot be {step} cells wide"))
                .help(format!("choose from 1 to {WIDEST_BLOCK}"))),
        };
        let step = options.get("step").map_or(Ok(1), |expr| evaluator.checked(expr, step))?;
        let usual = if grid.is_solid() { Freedom::Rotate } else { Freedom::Reflect };
        let freedom = freedom(evaluator, options.get("turn"))?.unwrap_or(usual);
        let is_optional = shape.cells.iter().map(|&(_, mark)| mark == OPTIONAL).collect();
        let mut board = Self {
            span: declaration.span,
            grid,
            step,
            shape,
            is_optional,
            pieces: Default::default(),
            placements: Default::default(),
            isometries: Default::default(),
        };
        if let Some(cells) = options.get("optional") {
            evaluator.checked(cells, |cells| board.make_optional(cells))?;
        }
        Ok((board, freedom))
    }

    fn make_optional(&mut self, cells: &Value) -> Fallible<()> {
        for (cell, _) in Shape::read(cells)?.cells {
            let at = self.cell_index(cell).ok_or_else(|| {
                Fault::new(
                    Code::WrongPicture,
                    format!("the board has no cell {}", cell_value(cell, self.shape.is_solid)),
                )
                .help("line this up with the board's own picture")
            })? as usize;
            self.is_optional[at] = true;
            // So that the two ways to write an uncoloured optional cell are one to the board's symmetries.
            let mark = &mut self.shape.cells[at].1;
            if *mark == PLAIN {
                *mark = OPTIONAL;
            }
        }
        Ok(())
    }

    fn piece(&self, evaluator: &mut Evaluator, at: usize, arguments: &[Value], usual: Freedom) -> Fallible<Piece> {
        let world = evaluator.world;
        let tree::Piece { name, shape, options, .. } = &world.project.pieces[at];
        let shape = evaluator.checked(shape, |value| {
            let shape = Shape::read(value)?.on(self.grid)?;
            if shape.cells.is_empty() {
                return Err(Fault::new(Code::WrongPicture, "this piece has no cells").help("draw each cell as `#`"));
            }
            if shape.cells.iter().any(|(_, mark)| *mark == OPTIONAL) {
                return Err(Fault::new(Code::WrongPicture, "only a board has cells that may stay empty")
                    .label("this piece has a `?`")
                    .help("draw each cell as `#` or a letter"));
            }
            Ok(shape)
        })?;
        let within = options.get("at").map(|cells| evaluator.checked(cells, Shape::read)).transpose()?;
        Ok(Piece {
            declaration: at,
            arguments: arguments.to_vec(),
            name: world.layout.call_notation(&name.text, arguments),
            shape,
            freedom: freedom(evaluator, options.get("turn"))?.unwrap_or(usual),
            within: within.map(|within| within.cells.into_iter().map(|(cell, _)| cell).collect()),
            copies: options.get("copies").map_or(Ok(Some(vec![1])), |expr| evaluator.checked(expr, copies))?,
            group: options.get("group").map(|expr| evaluator.checked(expr, group)).transpose()?,
            counter: None,
        })
    }

    fn declare_state(&mut self, builder: &mut Builder) -> Fallible<()> {
        let world = &mut builder.world;
        let bools = Sequence::of(vec![false.into(), true.into()], None);
        let cells = (self.cell_values(), vec![(bools, Some(0)); self.shape.cells.len()]);
        let mut counters = (Vec::new(), Vec::new());
        for piece in &mut self.pieces {
            if let Some(&most) = piece.copies.as_ref().and_then(|copies| copies.last()) {
                piece.counter = Some((self.shape.cells.len() + counters.0.len()) as PlaceId);
                counters.0.push(piece.name.as_str().into());
                counters.1.push((Sequence::of((0..=most).map(Value::from).collect(), None), Some(0)));
            }
        }
        for (name, (keys, places)) in VARIABLES.into_iter().zip([cells, counters]) {
            let value = world.layout.declare(name, self.span, Some(Sequence::of(keys, None)), places)?;
            world.values[world.project.names.board[name]] = Some(value);
        }
        Ok(())
    }

    fn cell_values(&self) -> Vec<Value> {
        self.shape.cells.iter().map(|&(cell, _)| cell_value(cell, self.shape.is_solid)).collect()
    }

    /// `NAME(arguments, [cells])`, with the colours last where the cells alone do not say which way round it lies.
    fn moves(&self) -> Vec<GroundMove> {
        let values = self.cell_values();
        let ground = |(at, placement): (usize, &Placement)| {
            let is_twin = |other: &Placement| {
                other.piece == placement.piece
                    && other.cells.iter().map(|it| it.0).eq(placement.cells.iter().map(|it| it.0))
            };
            let has_twin =
                [at.wrapping_sub(1), at + 1].iter().any(|&other| self.placements.get(other).is_some_and(is_twin));
            let cells = Value::list(placement.cells.iter().map(|&(cell, _)| values[cell as usize].clone()).collect());
            let colours = has_twin.then(|| Value::Text(Arc::new(placement.cells.iter().map(|it| it.1).collect())));
            let arguments =
                self.pieces[placement.piece].arguments.iter().cloned().chain([cells]).chain(colours).collect();
            GroundMove { origin: Origin::Placement(at), arguments, name: None, cost: 1, inverse: false, powers: false }
        };
        self.placements.iter().enumerate().map(ground).collect()
    }

    fn wrong_volume(&self, span: Span) -> Option<Diagnostic> {
        let mut least = 0usize;
        let mut most = 0usize;
        for Piece { shape, copies, .. } in &self.pieces {
            let (fewest, greatest) = copies.as_ref().map_or((0, usize::MAX), |it| (it[0], it[it.len() - 1]));
            least = least.saturating_add(fewest.saturating_mul(shape.cells.len()));
            most = most.saturating_add(greatest.saturating_mul(shape.cells.len()));
        }
        let room = self.shape.cells.len();
        let needed = self.is_optional.iter().filter(|&&is_optional| !is_optional).count();
        let warning = |message: String, label: String, help| {
            Diagnostic::new(Code::WrongVolume, message).label(span, label).help(help)
        };
        if most < needed {
            let label = format!("{} cells stay empty", needed - most);
            Some(warning(
                format!("pieces cover {most} of {needed} cells"),
                label,
                "add a piece, or mark spare cells `?`",
            ))
        } else {
            let help = "remove a piece, or let it be left out with `copies = 0..=1`";
            (least > room).then(|| {
                warning(
                    format!("pieces cover {least} cells, but the board has {room}"),
                    format!("{} cells too few", least - room),
                    help,
                )
            })
        }
    }
}

/// The position of an option's value among the words that it takes.
fn word(evaluator: &mut Evaluator, expr: Option<&Expr>, option: &str) -> Fallible<Option<usize>> {
    let words = WORDS.iter().find(|(name, _)| *name == option).map_or(&[][..], |(_, words)| words);
    let position = |value: &Value| {
        let name = if let Value::Member(member, _) = value { member.name.as_str() } else { "" };
        words.iter().position(|word| *word == name).ok_or_else(|| {
            Fault::new(Code::WrongOption, format!("`{option}` cannot be {}", value.brief()))
                .label(value.kind())
                .help(format!("choose from `{}`", words.join("`, `")))
        })
    };
    expr.map(|expr| evaluator.checked(expr, position)).transpose()
}

fn freedom(evaluator: &mut Evaluator, expr: Option<&Expr>) -> Fallible<Option<Freedom>> {
    Ok(word(evaluator, expr, "turn")?.map(|at| [Freedom::Fixed, Freedom::Rotate, Freedom::Reflect][at]))
}

fn group(value: &Value) -> Fallible<u32> {
    value.int()?.try_into().map_err(|_| value.is_not("the number of a group, from 0"))
}

fn copies(value: &Value) -> Fallible<Option<Vec<usize>>> {
    let counts: Vec<usize> = match value {
        Value::Member(member, _) if member.name == "any" => return Ok(None),
        Value::Int(..) => vec![value.size()?],
        Value::List(counts) if !counts.is_empty() => counts.iter().map(Value::size).try_collect()?,
        _ => return Err(value.is_not("a number, a range or `any`")),
    };
    if counts.iter().any(|&count| count >= MOST_PLACES) {
        let message = format!("too many copies: the limit is {}", grouped(MOST_PLACES - 1));
        return Err(Fault::new(Code::PastLimit, message).help("write `copies = any`"));
    }
    Ok(Some(counts.into_iter().sorted_unstable().dedup().collect()))
}
