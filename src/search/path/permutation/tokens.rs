//! The form in which searches hold a position: one token for each piece, saying where it is and how it is turned.
//!
//! Each kind of piece has its own range of *spots*, so a position is a set of spots and a move is a table from spot to
//! spot. So is a symmetry, whatever it does to places and colours.
//!
//! With one red and two blue balls in four places, the red one has spots 0 to 3 and the blue ones share 4 to 7. The row
//! "blue, empty, red, blue" is then the position 2, 4, 7.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::group::Permutation;
use crate::analysis::pieces::{Allowed, Colour, Palette, PermutationPuzzle, Pieces, Target, allowed_points};
use crate::analysis::{Licence, Obstacle};
use crate::ir::Relabelling;

/// Each symmetry adds to the cost of every node, and saves only its square root.
pub const MOST_SYMMETRIES: usize = 64;

pub type Spot = u16;
/// The image of each spot.
pub type SpotMap = Vec<Spot>;

pub struct Tokens {
    pub kinds: Vec<Kind>,
    /// How many tokens a position has. They are in the order of their kinds.
    pub count: usize,
    pub spots: usize,
    pub forward: Vec<SpotMap>,
    pub backward: Vec<SpotMap>,
    /// For each spot, whether `never` forbids it. Empty if it forbids none.
    pub banned: Vec<bool>,
    pub goals: Vec<Vec<Spot>>,
    /// A group that keeps the goals, the bans and the moves with their costs. The identity is first.
    pub symmetries: Vec<SpotMap>,
    /// Turns a position into its inverse, if that is always just as far from the goal.
    pub inversion: Option<SpotMap>,
}

/// Pieces that look alike.
pub struct Kind {
    pub track: usize,
    pub tokens: Range<usize>,
    pub spots: Range<usize>,
    colour: Colour,
    /// For each point of the track, the spot of a piece that shows `colour` there. Points that the piece's own
    /// symmetry cannot tell apart share a spot.
    spot_at: Vec<Spot>,
    /// For each spot, a point that has it.
    point_at: Vec<usize>,
}

impl Kind {
    /// Equal for kinds whose spots the moves treat alike.
    pub fn move_signature(&self) -> &[usize] {
        &self.point_at
    }
}

impl Tokens {
    pub fn new(
        puzzle: &PermutationPuzzle<'_>,
        target: &Target,
        symmetries: &[Relabelling],
        costs: &[u64],
    ) -> Licence<Self> {
        let PermutationPuzzle { pieces, palette, start, legal, .. } = puzzle;
        if !puzzle.has_no_never() && legal.is_none() {
            let message = "`never` does more than keep some values out of single places.";
            return Err(Obstacle::new(message, puzzle.rules.origins.never));
        }
        let tokens = Self::aiming_at(pieces, palette, &target.merge(start), target, legal.as_ref());
        let mut tokens =
            tokens.ok_or_else(|| Obstacle::new("The goal tells no pieces apart, or far too many.", None))?;
        let on_cells = symmetries.iter().filter_map(|relabelling| pieces.cells.permutation(relabelling)).collect_vec();
        tokens.adopt(puzzle, target, costs, &on_cells);
        tokens.inversion = tokens.find_inversion(pieces, costs);
        Ok(tokens)
    }

    /// Without goals, bans or symmetries. `None` if the spots are too many to number.
    fn of(pieces: &Pieces, colouring: &[Colour], may_omit: impl Fn(Colour) -> bool) -> Option<Self> {
        let mut kinds = Vec::new();
        let mut count = 0;
        let mut spots = 0;
        for (number, track) in pieces.tracks.iter().enumerate() {
            let by_colour = track.handles(colouring).into_group_map_by(|&handle| colouring[handle]);
            for (&colour, handles) in by_colour.iter().sorted() {
                let unseen = track.slot(handles[0]).positions(|point| colouring[point] == colour).collect_vec();
                // The commonest pieces fill whatever slots the others leave.
                let commonest = by_colour.iter().all(|(&other, rest)| other == colour || rest.len() < handles.len());
                if commonest && unseen.len() == track.twist_count() && may_omit(colour) {
                    continue;
                }
                let least = |point| unseen.iter().map(|&twist| track.twisted(point, twist)).min().unwrap_or(point);
                let point_at = track.points.clone().filter(|&point| least(point) == point).collect_vec();
                let spot = |point| (spots + point_at.partition_point(|&other| other < least(point))) as Spot;
                let spot_at = track.points.clone().map(spot).collect();
                let tokens = count..count + handles.len();
                let range = spots..spots + point_at.len();
                (count, spots) = (tokens.end, range.end);
                kinds.push(Kind { track: number, tokens, spots: range, colour, spot_at, point_at });
            }
        }
        if count == 0 || spots > usize::from(Spot::MAX) {
            return None;
        }
        let forward = pieces.moves.iter().map(|action| spot_map(pieces, &kinds, action)).collect();
        let backward = pieces.moves.iter().map(|action| spot_map(pieces, &kinds, &action.inverse())).collect();
        let symmetries = vec![(0..spots as Spot).collect()];
        Some(Self {
            kinds,
            count,
            spots,
            forward,
            backward,
            banned: Vec::new(),
            goals: Vec::new(),
            symmetries,
            inversion: None,
        })
    }

    /// `colouring` is in the target's colours.
    fn aiming_at(
        pieces: &Pieces,
        palette: &Palette,
        colouring: &[Colour],
        target: &Target,
        legal: Option<&Allowed>,
    ) -> Option<Self> {
        let legal_points = |colour| legal.map(|legal| allowed_points(pieces, palette, legal, colour));
        let mut tokens =
            Self::of(pieces, colouring, |colour| legal_points(colour).is_none_or(|all| !all.contains(&false)))?;
        for kind in &tokens.kinds {
            if let Some(legal) = legal_points(kind.colour) {
                let first = pieces.tracks[kind.track].points.start;
                tokens.banned.extend(kind.point_at.iter().map(|&point| !legal[point - first]));
            }
        }
        let goals = target.goals.iter().map(|goal| tokens.position(goal));
        tokens.goals = goals.filter(|goal| tokens.is_legal(goal)).collect();
        Some(tokens)
    }

    /// Sorted.
    pub fn position(&self, colouring: &[Colour]) -> Vec<Spot> {
        let spots = self.kinds.iter().flat_map(|kind| {
            let points = kind.spots.clone().zip(&kind.point_at);
            points.filter(|&(_, &point)| colouring[point] == kind.colour).map(|(spot, _)| spot as Spot)
        });
        spots.collect()
    }

    fn is_legal(&self, position: &[Spot]) -> bool {
        self.banned.is_empty() || position.iter().all(|&spot| !self.banned[spot as usize])
    }

    /// Whether a position is still legal after a move.
    pub fn permits(&self, position: &[Spot], action: &[Spot]) -> bool {
        self.banned.is_empty() || position.iter().all(|&spot| !self.banned[action[spot as usize] as usize])
    }

    /// Takes up those of the symmetries, given on cells, that hold here, as long as their group stays small.
    fn adopt(&mut self, puzzle: &PermutationPuzzle<'_>, target: &Target, costs: &[u64], symmetries: &[Permutation]) {
        let PermutationPuzzle { pieces, palette, start: colouring, .. } = puzzle;
        let sorted = |cells: &mut dyn Iterator<Item = u32>| cells.sorted().collect_vec();
        let mut spot_of = FxHashMap::default();
        let mut cells_of = vec![Vec::new(); self.spots];
        for colour in colouring.iter().copied().unique() {
            let Some(kind) = self.kinds.iter().find(|kind| kind.colour == target.merged[colour as usize]) else {
                continue;
            };
            for (point, &spot) in pieces.tracks[kind.track].points.clone().zip(&kind.spot_at) {
                cells_of[spot as usize] = sorted(&mut palette.cells(pieces, colour, point));
                spot_of.insert(cells_of[spot as usize].clone(), spot);
            }
        }
        let mut generators = Vec::new();
        for symmetry in symmetries {
            let image = |cells: &Vec<u32>| spot_of.get(&sorted(&mut cells.iter().map(|&cell| symmetry.image(cell))));
            let Some(map) = cells_of.iter().map(|cells| image(cells).copied()).collect::<Option<SpotMap>>() else {
                continue;
            };
            if self.is_symmetry(&map, costs) {
                generators.push(map);
                match closure(&self.symmetries[0], &generators) {
                    Some(group) => self.symmetries = group,
                    None => drop(generators.pop()),
                }
            }
        }
    }

    /// Where the piece from A lies at B, the inverse has the piece from B at A, twisted back. A solution of one, read
    /// backwards and undone, solves the other.
    fn find_inversion(&self, pieces: &Pieces, costs: &[u64]) -> Option<SpotMap> {
        let [goal] = &self.goals[..] else { return None };
        let moves: FxHashSet<_> = self.forward.iter().zip(costs).collect();
        let can_undo = self.backward.iter().zip(costs).all(|undone| moves.contains(&undone));
        if !can_undo || !self.banned.is_empty() || self.kinds.len() != self.count {
            return None;
        }
        let home = |kind: &Kind| kind.point_at[goal[kind.tokens.start] as usize - kind.spots.start];
        let mut inversion = SpotMap::new();
        for kind in &self.kinds {
            let track = &pieces.tracks[kind.track];
            let fellows = self.kinds.iter().filter(|other| other.track == kind.track).collect_vec();
            let shows_all_or_nothing = [track.points.len(), track.slot_count()].contains(&kind.spots.len());
            if !shows_all_or_nothing || fellows.iter().any(|other| other.spots.len() != kind.spots.len()) {
                return None;
            }
            for &point in &kind.point_at {
                let (owner, twist) = fellows
                    .iter()
                    .find_map(|other| Some((other, track.slot(home(other)).position(|own| own == point)?)))?;
                let back = track.slot(home(kind)).find(|&own| track.twisted(own, twist) == home(kind))?;
                inversion.push(owner.spot_at[back - track.points.start]);
            }
        }
        let commutes = |symmetry: &SpotMap| applied(symmetry, &inversion).eq(applied(&inversion, symmetry));
        let is_own_inverse = applied(&inversion, &inversion).eq(0..self.spots as Spot);
        (is_own_inverse && self.symmetries.iter().all(commutes)).then_some(inversion)
    }

    /// The declared symmetry was proved for the whole puzzle; this checks it for these pieces and merged colours.
    fn is_symmetry(&self, map: &SpotMap, costs: &[u64]) -> bool {
        if !map.iter().all_unique() {
            return false;
        }
        let then = |first: &[Spot], second: &[Spot]| applied(first, second).collect_vec();
        let moves: FxHashSet<_> = self.forward.iter().map(|action| then(map, action)).zip(costs).collect();
        let goals: FxHashSet<_> = self.goals.iter().collect();
        self.forward.iter().map(|action| then(action, map)).zip(costs).all(|action| moves.contains(&action))
            && self.goals.iter().all(|goal| goals.contains(&applied(goal, map).sorted().collect_vec()))
            && self.banned.iter().zip(map).all(|(&banned, &image)| self.banned[image as usize] == banned)
    }
}

pub fn applied<'a>(position: &'a [Spot], map: &'a [Spot]) -> impl Iterator<Item = Spot> + 'a {
    position.iter().map(|&spot| map[spot as usize])
}

fn spot_map(pieces: &Pieces, kinds: &[Kind], action: &Permutation) -> SpotMap {
    let of_kind = |kind: &Kind| {
        let first = pieces.tracks[kind.track].points.start;
        kind.point_at.iter().map(|&point| kind.spot_at[action[point] as usize - first]).collect_vec()
    };
    kinds.iter().flat_map(of_kind).collect()
}

fn closure(identity: &SpotMap, generators: &[SpotMap]) -> Option<Vec<SpotMap>> {
    let mut group = vec![identity.clone()];
    let mut next = 0;
    while next < group.len() {
        for generator in generators {
            let product = applied(&group[next], generator).collect();
            if !group.contains(&product) {
                group.push(product);
            }
        }
        if group.len() > MOST_SYMMETRIES {
            return None;
        }
        next += 1;
    }
    Some(group)
}
