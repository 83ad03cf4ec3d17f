//! `--moves`: keeps some moves of a puzzle, and the symmetries that still hold.

use std::ops::Range;

use super::usage;
use crate::analysis::symmetry::Symmetries;
use crate::diagnostic::{Code, Diagnostic, Source, Span, did_you_mean};
use crate::ir::{MoveId, Rules};

/// Each item of the list names a declaration, a ground move with its powers, or one power.
pub(super) fn restrict(
    rules: &Rules,
    symmetries: &Symmetries,
    list: &Source,
) -> Result<(Rules, Symmetries), Diagnostic> {
    let mut is_kept = vec![false; rules.moves.len()];
    let mut declarations = Vec::new();
    let items = items(&list.text);
    if items.is_empty() {
        return Err(usage("`--moves` names no move").help("list them between commas, as in `--moves U,R,F`"));
    }
    for range in items {
        let item = &list.text[range.clone()];
        let is_named =
            |name: &str| name.split_whitespace().flat_map(str::chars).eq(item.split_whitespace().flat_map(str::chars));
        let declaration =
            rules.declarations.iter().position(|declaration| declaration.name == item).map(|at| at as u32);
        let named = rules.moves.iter().position(|action| is_named(&action.name));
        // A move that is printed under the name of its own declaration stands for all of that.
        if let Some(first) = named.filter(|&first| Some(rules.moves[first].declaration) != declaration) {
            let is_ground = rules.moves[first].power == 1;
            let powers = rules.moves[first + 1..].iter().take_while(|action| is_ground && action.power != 1).count();
            is_kept[first..=first + powers].fill(true);
        } else if let Some(declaration) = declaration {
            declarations.push(declaration);
        } else {
            return Err(unknown(rules, item, Span::new(list.id, range)));
        }
    }
    let is_kept = |&id: &MoveId| is_kept[id as usize] || declarations.contains(&rules.moves[id as usize].declaration);
    let moves: Vec<MoveId> = (0..rules.moves.len() as MoveId).filter(is_kept).collect();
    let is_family_kept = |&family: &u32| declarations.contains(&rules.families[family as usize].declaration);
    let families: Vec<u32> = (0..rules.families.len() as u32).filter(is_family_kept).collect();

    let mut kept = rules.clone();
    kept.moves = moves.iter().map(|&id| rules.moves[id as usize].clone()).collect();
    kept.solid = rules.solid.as_ref().map(|solid| solid.keeping(&moves));
    kept.families = families.iter().map(|&family| rules.families[family as usize].clone()).collect();
    for (action, id) in kept.moves.iter_mut().zip(&moves) {
        // A power that has lost its ground move is a move in its own right.
        let ground = rules.ground_move(*id);
        if ground.is_none_or(|ground| moves.binary_search(&ground).is_err()) {
            action.power = 1;
        }
    }
    for claim in &mut kept.claims {
        let renumber = |images: &Vec<MoveId>| {
            moves.iter().map(|&id| moves.binary_search(&images[id as usize]).ok().map(|new| new as MoveId)).collect()
        };
        claim.moves = claim.moves.as_ref().and_then(renumber);
    }
    Ok((kept, symmetries.keeping(&moves, &families)))
}

/// The parts between commas or spaces that are outside brackets.
fn items(text: &str) -> Vec<Range<usize>> {
    let mut items = Vec::new();
    let mut start = 0;
    let mut depth = 0usize;
    for (at, letter) in text.char_indices() {
        match letter {
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            _ if depth == 0 && (letter == ',' || letter.is_whitespace()) => {
                items.push(start..at);
                start = at + letter.len_utf8();
            }
            _ => {}
        }
    }
    items.push(start..text.len());
    items.retain(|range| !range.is_empty());
    items
}

fn unknown(rules: &Rules, item: &str, span: Span) -> Diagnostic {
    let declared = rules.declarations.iter().map(|declaration| declaration.name.as_str());
    let similar = did_you_mean(item, declared.chain(rules.moves.iter().map(|action| action.name.as_str())));
    let help =
        similar.map_or("`puzc explain FILE` lists the moves".into(), |name| format!("a similar name is `{name}`"));
    Diagnostic::new(Code::UnknownMove, format!("unknown move `{item}`"))
        .label(span, "not a move of this puzzle")
        .help(help)
}
