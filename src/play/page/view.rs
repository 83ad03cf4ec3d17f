//! A game as the page's scripts read it. `assets/types.js` declares the same shape.

use std::sync::Arc;

use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::palette;
use super::table::Table;
use crate::driver::referee::Record;
use crate::ir::PlaceId;
use crate::limits::Limits;
use crate::meaning::board::Board;
use crate::meaning::tree::GlobalKind;
use crate::meaning::{Origin, Program, Value};
use crate::output::apart;
use crate::picture::{Artist, Item, LONGEST_NAME, Picture, loose_piece};
use crate::play::Game;
use crate::play::forms::pegs;
use crate::play::gestures::Reader;
use crate::play::offers::Offer;
use crate::play::story::Line;

/// The moves of a declaration with more than this are entered only by its form.
const MOST_OFFERS: usize = 1000;
/// With more moves than this, each is tied only to the items that it names.
const MOST_PREVIEWED: usize = 120;
const MOST_POSSIBLE: usize = 24;
const MOST_PIECES: usize = 500;
const MOST_VALUES: usize = 128;

pub(super) fn game(table: &Table, artist: &Artist, picture: &Picture, hint: Option<&str>) -> Json {
    let game = &table.game;
    let program = &game.puzzle.program;
    let item = |item: &Item| json!({"name": item.key.to_string(), "label": item.label, "piece": item.piece, "place": item.place, "cell": item.cell});
    let examples = game.possible().iter().take(if game.puzzle.is_hidden() { MOST_POSSIBLE } else { 0 });
    let starts =
        program.project.starts.iter().map(|start| start.name.as_ref().map_or("", |name| &name.text)).collect_vec();
    let mut view = json!({
        "picture": picture.figure().element(),
        "key": picture.panels.iter().map(|panel| &panel.key).join(""),
        "meanings": palette::key(&game.puzzle, artist, picture),
        "swatches": table.swatches,
        "items": picture.items().map(item).collect_vec(),
        "status": game.status(),
        "won": game.is_won(),
        "stuck": game.is_stuck(),
        "heading": game.offers_heading(),
        "offers": offers(table, artist, picture, hint),
        "forms": table.forms.iter().filter(|_| game.wants_move()).map(|it| &it.1).collect_vec(),
        "guesses": guesses(table),
        "timeline": game.timeline.iter().skip(1).map(|position| json!([position.line.number, position.line.text()])).collect_vec(),
        "at": game.at,
        "hidden": game.puzzle.is_hidden(),
        "coach": game.is_coaching,
        "possible": game.possible().len(),
        "examples": examples.map(|state| artist.draw(state, &[]).figure().scaled(0.55).element()).collect_vec(),
        "canScramble": game.can_scramble(),
        "params": params(program),
        "starts": starts.iter().filter(|name| !name.is_empty()).chain(&["initial"]).collect_vec(),
        "start": program.start.map_or("initial", |at| starts[at]),
    });
    view["pieces"] = pieces(table).into();
    view["twists"] = json!(
        table.hand.as_ref().zip(program.board.as_ref()).map(|(hand, board)| hand.twists(board)).unwrap_or_default()
    );
    view["pose"] = json!(
        picture
            .panels
            .iter()
            .any(|panel| panel.is_cubic)
            .then(|| json!({"turns": table.pose.quarter_turns, "apart": table.pose.is_apart}))
    );
    view["canPaint"] = json!(game.can_scramble() && picture.items().any(|item| item.place.is_some()));
    view["building"] = json!(building(game, picture));
    view["painting"] = json!(table.canvas.is_some());
    add_cells(&mut view, table, artist, picture, hint);
    view
}

fn offers(table: &Table, artist: &Artist, picture: &Picture, hint: Option<&str>) -> Vec<Json> {
    let game = &table.game;
    let program = &game.puzzle.program;
    let origin = |offer: &Offer| offer.call.as_ref().map(|call| call.action.origin);
    let mut offers = if table.canvas.is_some() { Vec::new() } else { game.offers() };
    if let Some((hand, board)) = table.hand.as_ref().zip(program.board.as_ref()) {
        offers.retain(
            |offer| matches!(origin(offer), Some(Origin::Placement(at)) if hand.fits(board, &board.placements[at])),
        );
    }
    let counts = offers.iter().map(origin).counts();
    let has_form = |offer: &Offer| table.forms.iter().any(|(id, _)| origin(offer) == Some(Origin::Move(*id)));
    offers.retain(|offer| {
        Some(offer.text.as_str()) == hint
            || !has_form(offer)
            || table.writers.is_empty() && counts[&origin(offer)] <= MOST_OFFERS
    });
    let limits = Limits::default();
    let mut reader = Reader::new(game, artist, picture, &limits);
    let offer = |offer: &Offer| {
        let gesture = reader.gesture(offer, offers.len() <= MOST_PREVIEWED);
        let has_notation = offer.call.as_ref().is_some_and(|call| call.action.inverse || call.action.powers);
        json!({
            "text": offer.text,
            "words": game.offer_words(offer),
            "isNotation": has_notation && offer.arguments.len() <= 1 && !offer.text.contains('('),
            "group": origin(offer).map_or(String::new(), |origin| program.declared_name(origin).text.replace('_', " ")),
            "from": gesture.from,
            "to": gesture.to,
            "paths": gesture.paths,
        })
    };
    offers.iter().map(offer).collect()
}

fn pieces(table: &Table) -> Vec<Json> {
    let program = &table.game.puzzle.program;
    let Some((hand, board)) = table.hand.as_ref().zip(program.board.as_ref()) else { return Vec::new() };
    let piece = |at: usize| {
        let piece = &board.pieces[at];
        let drawn = loose_piece(board, at, hand.form(at).unwrap_or(&piece.shape.cells)).figure().scaled(0.4);
        let name = if piece.name.len() <= LONGEST_NAME {
            &piece.name
        } else {
            &program.project.pieces[piece.declaration].name.text
        };
        json!({"name": name, "picture": drawn.element(), "left": left(board, at, &table.game.possible()[0]), "held": at == hand.held})
    };
    (0..board.pieces.len().min(MOST_PIECES)).map(piece).collect()
}

/// For a finished solid: how it is put together by sliding, in words and as an animation, if that can be found.
fn building(game: &Game, picture: &Picture) -> Option<Json> {
    let panel = picture.panels.first().filter(|panel| panel.is_cubic && game.is_won())?;
    let moves = game.now().record.all().into_iter().skip(1).map(|record| record.text.clone()).collect_vec();
    let steps = game.puzzle.building_steps(&moves, &Limits::default()).ok().flatten().unwrap_or_default();
    let captions = apart::captions(&apart::piece_names(picture, moves.len()), &steps);
    let animation = panel.building(&captions.iter().cloned().zip(steps).collect_vec());
    Some(json!({"steps": captions, "picture": animation.map(|figure| figure.document("Building it"))}))
}

/// Each guess so far, with what was seen of it; and if that is a word as long as the guess, a mark for each peg.
fn guesses(table: &Table) -> Vec<Json> {
    let game = &table.game;
    let program = &game.puzzle.program;
    let is_guess = |origin: Origin| {
        game.puzzle.is_hidden() && table.forms.iter().any(|(id, form)| form.is_guess && origin == Origin::Move(*id))
    };
    let guess = |(record, line): (&Record, &Line)| {
        let call = record.call.as_ref().filter(|call| is_guess(call.action.origin))?;
        let pegs = pegs(&call.action.arguments[0]).iter().map(|peg| program.plainly(peg)).collect_vec();
        let word =
            record.sights().first().and_then(|seen| seen.strip_prefix('"')?.strip_suffix('"')).unwrap_or_default();
        let marks = Some(word.chars().collect_vec()).filter(|marks| marks.len() == pegs.len()).unwrap_or_default();
        let words = line.events.iter().map(|words| words.strip_prefix("saw ").unwrap_or(words)).join("; ");
        Some(json!({"pegs": pegs, "marks": marks, "words": words}))
    };
    game.now().record.all().into_iter().zip(game.now().line.all()).filter_map(guess).collect()
}

/// The places that can be written in or painted, and the keys for their values.
fn add_cells(view: &mut Json, table: &Table, artist: &Artist, picture: &Picture, hint: Option<&str>) {
    let Game { puzzle, .. } = &table.game;
    let layout = &puzzle.program.layout;
    let state = table.canvas.as_ref().unwrap_or(&table.game.possible()[0]);
    let is_written = puzzle.is_logic() || !table.writers.is_empty();
    let places = picture.places().unique().filter(|_| table.canvas.is_some() || is_written).collect_vec();
    let pads = places.iter().copied().unique_by(|&place| Arc::as_ptr(layout.domain(place))).collect_vec();
    let same_pad = |place: PlaceId, other: &PlaceId| layout.domain(place)[..] == layout.domain(*other)[..];
    let pads = pads
        .iter()
        .enumerate()
        .filter(|&(at, &place)| !pads[..at].iter().any(|other| same_pad(place, other)))
        .map(|it| *it.1)
        .collect_vec();
    let givens = puzzle.givens();
    let cell = |&place: &PlaceId| {
        let position = match table.game.now().entries.get(place as usize) {
            Some(&entry) => entry,
            None => Some(state[place as usize]).filter(|&position| position > 0 || table.canvas.is_some()),
        };
        let pad = pads.iter().position(|other| same_pad(place, other));
        let is_flag = matches!(layout.domain(place)[0], Value::Bool(..));
        let name = &puzzle.rules.places[place as usize].name;
        let is_hinted = hint.is_some_and(|hint| {
            hint.strip_prefix(name).is_some_and(|rest| rest.starts_with(" ="))
                || hint.strip_prefix("clear ") == Some(name)
        });
        (
            place.to_string(),
            json!({"position": position, "pad": pad, "isFlag": is_flag, "isGiven": givens[place as usize].is_some(), "isHinted": is_hinted}),
        )
    };
    view["cells"] = places.iter().map(cell).collect();
    view["pads"] = pads.iter().map(|&place| json!(palette::keys(puzzle, artist, state, place))).collect();
    // Where moves fill the cells, the first value of each stands for none.
    view["firstKey"] = json!(usize::from(!puzzle.is_logic() && table.canvas.is_none()));
    view["isSheet"] = json!(puzzle.is_logic());
}

/// How many more of a piece may be laid, if that is limited.
pub(super) fn left(board: &Board, piece: usize, state: &[u16]) -> Option<usize> {
    let piece = &board.pieces[piece];
    Some(piece.copies.as_ref()?.last()? - usize::from(state[piece.counter? as usize]))
}

fn params(program: &Program) -> Vec<Json> {
    let param = |id: usize| {
        let global = &program.project.globals[id];
        let value = program.value(id).ok()?;
        let GlobalKind::Param { allowed, .. } = &global.kind else { return None };
        let allowed = match (allowed, value) {
            (Some(allowed), _) => program.value_of(&allowed.expr, None).ok().and_then(|values| values.items().ok()),
            (None, Value::Bool(..)) => Value::list(vec![false.into(), true.into()]).items().ok(),
            _ => None,
        };
        let typed = |value: &Value| value.string().unwrap_or_else(|_| value.to_string());
        let values = allowed.iter().filter(|values| values.len() <= MOST_VALUES).flat_map(|values| values.iter());
        Some(json!({"name": global.name.text, "value": typed(value), "values": values.map(typed).collect_vec()}))
    };
    program.project.params().filter_map(param).collect()
}
