//! Where BurrTools and puzc disagree on which assemblies are the same.
//!
//! To puzc a mirror is a symmetry only if it turns every piece into one with the same copies, so that it turns every
//! assembly into another. BurrTools pairs the pieces copy by copy, and if some count is a range it asks of each
//! assembly by itself whether the mirror image can be built. Thus two assemblies that leave out an optional piece with
//! no twin may be one to BurrTools, and two to puzc.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{Part, Voxel};

/// The cells of a shape, each with its colour and whether it is variable, in one standard position.
type Form = Vec<([isize; 3], usize, bool)>;

/// The least and the most copies of a part, and its group.
type Copies = (usize, usize, Option<usize>);

/// Whether BurrTools may use a mirror that puzc does not.
pub fn differ(board: &[Voxel], parts: &[Part]) -> bool {
    let [form, image] = forms(board);
    if form != image {
        return false;
    }
    // For each form, the copies of the parts that have it, and of those whose mirror image has it.
    let mut copies: BTreeMap<Form, [Vec<Copies>; 2]> = BTreeMap::new();
    for part in parts.iter().sorted_by_key(|part| (part.least, part.most, part.group)) {
        for (side, form) in forms(&part.voxels).into_iter().enumerate() {
            copies.entry(form).or_default()[side].push((part.least, part.most, part.group));
        }
    }
    let total = |counts: &[Copies]| counts.iter().map(|&(_, most, _)| most).sum::<usize>();
    let puzc_mirrors = copies.values().all(|[own, twins]| own == twins);
    let burrtools_mirrors =
        parts.iter().any(Part::has_range) || copies.values().all(|[own, twins]| total(own) == total(twins));
    burrtools_mirrors && !puzc_mirrors
}

/// The form of a shape and that of its mirror image: the least of each under the 24 rotations.
fn forms(voxels: &[Voxel]) -> [Form; 2] {
    let mut least: [Option<Form>; 2] = [None, None];
    for axes in (0..3).permutations(3) {
        let swaps = [(0, 1), (0, 2), (1, 2)].iter().filter(|&&(first, second)| axes[first] > axes[second]).count();
        for flips in 0..8usize {
            let coordinate = |voxel: &Voxel, axis: usize| {
                let value = voxel.at[axes[axis]] as isize;
                if flips >> axis & 1 == 1 { -value } else { value }
            };
            let turned =
                |voxel: &Voxel| ([0, 1, 2].map(|axis| coordinate(voxel, axis)), voxel.colour, voxel.is_variable);
            let mut form: Form = voxels.iter().map(turned).sorted().collect();
            let origin = form[0].0;
            for (at, ..) in &mut form {
                *at = [0, 1, 2].map(|axis| at[axis] - origin[axis]);
            }
            let side = &mut least[(swaps + flips.count_ones() as usize) % 2];
            if side.as_ref().is_none_or(|least| form < *least) {
                *side = Some(form);
            }
        }
    }
    least.map(Option::unwrap_or_default)
}
