//! Checks a placement against its piece's picture. Placements are listed by turning and shifting, so this does neither:
//! it looks for a pairing of the cells that keeps all distances.

use itertools::Itertools;

use crate::meaning::board::{Board, Freedom, Grid, OPTIONAL, PLAIN, Placement};
use crate::meaning::values::picture::Cell;

/// The middle of a cell, or the way from one to another.
type Point = [i128; 3];

pub fn is_the_piece(board: &Board, placement: &Placement) -> bool {
    let piece = &board.pieces[placement.piece];
    let drawn = &piece.shape.cells;
    let laid = placement.cells.iter().map(|&(cell, _)| board.shape.cells[cell as usize]).collect_vec();
    let is_within = |(cell, _): &(Cell, char)| piece.within.as_ref().is_none_or(|within| within.contains(cell));
    if laid.len() != drawn.len() || !laid.iter().all_unique() || !laid.iter().all(is_within) {
        return false;
    }
    let middles = |cells: &[(Cell, char)]| cells.iter().map(|&(cell, _)| middle(board.grid, cell)).collect_vec();
    let pairing = Pairing { grid: board.grid, freedom: piece.freedom, from: middles(drawn), to: middles(&laid) };
    let block = |cell: Cell| cell.map(|coordinate| coordinate.div_euclid(board.step));
    let radii = [&pairing.from, &pairing.to].map(|points| pairing.radii(points));
    pairing.search(&pairing.frame(), &radii, &mut Vec::new(), &|images| {
        let pairs = || drawn.iter().zip(images.iter().map(|&image| laid[image]));
        let blocks = pairs().map(|(from, to)| (block(from.0), block(to.0))).unique().collect_vec();
        let points_up = |cell: Cell| (cell[1] + cell[2]) % 2 == 0;
        let may_point = |from, to| {
            board.grid != Grid::Triangle || piece.freedom != Freedom::Fixed || points_up(from) == points_up(to)
        };
        pairs()
            .all(|(from, to)| (from.1 == PLAIN || [from.1, PLAIN, OPTIONAL].contains(&to.1)) && may_point(from.0, to.0))
            && blocks.iter().map(|pair| pair.0).all_unique()
            && blocks.iter().map(|pair| pair.1).all_unique()
    })
}

/// A triangle's middle is a third of its height from its base.
fn middle(grid: Grid, [layer, row, column]: Cell) -> Point {
    let row = if grid == Grid::Triangle { 3 * row + 2 - (row + column).rem_euclid(2) } else { row };
    [layer, row, column].map(i128::from)
}

fn way(from: Point, to: Point) -> Point {
    [0, 1, 2].map(|axis| to[axis] - from[axis])
}

fn cross(a: Point, b: Point) -> Point {
    [0, 1, 2].map(|axis| a[(axis + 1) % 3] * b[(axis + 2) % 3] - a[(axis + 2) % 3] * b[(axis + 1) % 3])
}

fn volume(a: Point, b: Point, c: Point) -> i128 {
    cross(a, b).iter().zip(c).map(|(x, y)| x * y).sum()
}

struct Pairing {
    grid: Grid,
    freedom: Freedom,
    from: Vec<Point>,
    to: Vec<Point>,
}

impl Pairing {
    /// Its square, in some unit.
    fn distance(&self, a: Point, b: Point) -> i128 {
        let weights = match self.grid {
            Grid::Square | Grid::Cubic | Grid::Spheres => [1, 1, 1],
            Grid::Hex => [0, 3, 1],
            Grid::Triangle => [0, 1, 3],
        };
        way(a, b).iter().zip(weights).map(|(length, weight)| weight * length * length).sum()
    }

    /// How far each point is from the middle of them all. A cell can be paired only with one that is as far.
    fn radii(&self, points: &[Point]) -> Vec<i128> {
        let sum = [0, 1, 2].map(|axis| points.iter().map(|point| point[axis]).sum());
        points.iter().map(|point| self.distance(point.map(|at| at * points.len() as i128), sum)).collect()
    }

    /// As few cells of the picture as span it. Any other cell is fixed by its distances from these.
    fn frame(&self) -> Vec<usize> {
        let out = |at: usize| way(self.from[0], self.from[at]);
        let mut frame = vec![0];
        for at in 1..self.from.len() {
            let is_new = match frame[1..] {
                [] => true,
                [a] => cross(out(a), out(at)) != [0; 3],
                [a, b] => volume(out(a), out(b), out(at)) != 0,
                _ => false,
            };
            frame.extend(is_new.then_some(at));
        }
        frame
    }

    /// Which way round a frame goes, or 0 if it is too flat for its mirror image to differ.
    fn hand(&self, points: &[Point], frame: &[usize]) -> i128 {
        match frame[1..].iter().map(|&at| way(points[frame[0]], points[at])).collect_vec()[..] {
            [a, b] if !self.grid.is_solid() => cross(a, b)[0].signum(),
            [a, b, c] => volume(a, b, c).signum(),
            _ => 0,
        }
    }

    /// Whether some images of the frame, beginning with these, give a pairing that passes `test`.
    fn search(
        &self,
        frame: &[usize],
        radii: &[Vec<i128>; 2],
        images: &mut Vec<usize>,
        test: &dyn Fn(&[usize]) -> bool,
    ) -> bool {
        let fits = |images: &[usize], from: usize, to: usize| {
            radii[0][from] == radii[1][to]
                && frame.iter().zip(images).all(|(&a, &b)| match self.freedom {
                    Freedom::Fixed => way(self.from[a], self.from[from]) == way(self.to[b], self.to[to]),
                    _ => self.distance(self.from[a], self.from[from]) == self.distance(self.to[b], self.to[to]),
                })
        };
        let Some(&next) = frame.get(images.len()) else {
            let all = (0..self.from.len()).map(|from| (0..self.to.len()).find(|&to| fits(images, from, to)));
            return (self.freedom == Freedom::Reflect || self.hand(&self.from, frame) == self.hand(&self.to, images))
                && all.collect::<Option<Vec<_>>>().is_some_and(|all| test(&all));
        };
        (0..self.to.len()).any(|image| {
            fits(images, next, image) && {
                images.push(image);
                let is_found = self.search(frame, radii, images, test);
                images.pop();
                is_found
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::diagnostic::Sources;
    use crate::limits::Limits;
    use crate::meaning::{Program, Project, Settings};

    #[test]
    fn just_the_listed_sets_of_cells_are_the_piece() {
        let boards = [
            r####"board box(3, 4); piece L = "###/#..""####,
            r####"board "ab#/b?a/##b"; piece V = "ab/#.""####,
            r####"board box(2, 2, 3); piece A = "##/#.|.#/..""####,
            r####"board box(4, 4) with step = 2; piece B = ".##/.#.""####,
            r####"board "# # #/ # # #/# # #" with grid = hex; piece P = "# #/   # #""####,
            r####"board "#.#/.#./#.#|.#./#.#/.#.|#.#/.#./#.#" with grid = spheres; piece S = "#../.#./..#|.#./.../...""####,
            r####"board box(3, 5) with grid = triangle; piece T = "^v^v""####,
        ];
        for (text, turn) in boards.into_iter().cartesian_product(["fixed", "rotate", "reflect"]) {
            let sources = Arc::new(Sources::default());
            let source = sources.add("test", None, format!("{text} with turn = {turn}"));
            let project = Project::load(&sources, source);
            let board = Program::new(&project, &Settings::new(&project), &Limits::default()).unwrap().board.unwrap();
            let sets = (0..board.shape.cells.len() as u32).combinations(board.pieces[0].shape.cells.len());
            let placement =
                |set: &[u32]| Placement { piece: 0, cells: set.iter().map(|&cell| (cell, PLAIN)).collect() };
            let congruent = sets.filter(|set| is_the_piece(&board, &placement(set))).collect_vec();
            let listed = board.placements.iter().map(|it| it.cells.iter().map(|cell| cell.0).collect_vec()).dedup();
            assert!(!congruent.is_empty(), "{text} {turn}");
            assert_eq!(congruent, listed.collect_vec(), "{text} {turn}");
        }
    }
}
