//! Draws the states of one puzzle. It never fails: a `show` that faults gives a warning, and the plain drawing.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::{Panel, Picture, UNKNOWN, packing, show};
use crate::diagnostic::{Code, Diagnostic};
use crate::limits::Limits;
use crate::meaning::tree::Show;
use crate::meaning::{Budget, Evaluator, Fallible, Locals, Origin, Program, State};
use crate::reference::Notation;

/// With more possible states than this, only what a place holds is ever drawn as known.
const MOST_COMPARED: usize = 2000;

pub struct Artist<'p> {
    pub(super) program: &'p Program,
    budget: Budget,
    notation: RefCell<Option<Notation<'p>>>,
    /// The first fault of a `show`, after which none is tried again.
    warning: RefCell<Option<Vec<Diagnostic>>>,
}

impl<'p> Artist<'p> {
    pub fn new(program: &'p Program, limits: &Limits) -> Self {
        Self { program, budget: Budget::new(limits), notation: RefCell::default(), warning: RefCell::default() }
    }

    /// `moves` led to the state. They say which piece lies where, which a board's state does not.
    pub fn draw(&self, state: &[u16], moves: &[String]) -> Picture {
        self.draw_laid(state, &if self.program.board.is_some() { self.laid(moves) } else { Vec::new() })
    }

    /// `laid` indexes the board's placements.
    pub fn draw_laid(&self, state: &[u16], laid: &[usize]) -> Picture {
        let Program { board, world, .. } = self.program;
        let mut panels = Vec::from_iter(board.iter().map(|board| packing::panel(board, state, laid)));
        for panel in self.shown(state).unwrap_or_default() {
            match panels.first_mut().filter(|_| panel.is_under && board.is_some()) {
                Some(board) => board.print_on(panel),
                None => panels.push(panel),
            }
        }
        if panels.is_empty() {
            let variables = world.layout.variables.iter();
            panels.extend(variables.map(|variable| show::plain(&variable.name, &variable.value, &world.layout, state)));
        }
        Picture { panels, legend: Vec::new() }
    }

    /// What all these states have in common, and a question mark for the rest.
    pub fn draw_possible(&self, states: &[&State]) -> Picture {
        let Some((first, others)) = states.split_first() else { return Picture::default() };
        let mut picture = self.draw(first, &[]);
        let varies = |place: u32| others.iter().any(|state| state[place as usize] != first[place as usize]);
        let mut open = FxHashMap::default();
        for (panel, items) in picture.panels.iter().map(|panel| &panel.items).enumerate() {
            let is_known =
                |item: &&super::Item| item.place.map_or(others.len() < MOST_COMPARED, |place| !varies(place));
            open.extend(items.iter().filter(is_known).map(|item| ((panel, item.cell), item.clone())));
        }
        for state in others.iter().take(MOST_COMPARED) {
            if open.is_empty() {
                break;
            }
            let panels = self.draw(state, &[]).panels.into_iter().enumerate();
            let items = panels.flat_map(|(at, panel)| panel.items.into_iter().map(move |item| ((at, item.cell), item)));
            open = items.filter(|(spot, item)| open.get(spot).is_some_and(|known| known.looks_like(item))).collect();
        }
        for (at, panel) in picture.panels.iter_mut().enumerate() {
            for item in panel.items.iter_mut().filter(|item| !open.contains_key(&(at, item.cell))) {
                (item.label, item.colour, item.piece) = (UNKNOWN.into(), None, None);
            }
        }
        picture
    }

    /// The `show`s alone, for a state that play may never reach. If they fail, it is empty.
    pub fn draw_if_fit(&self, state: &[u16]) -> Picture {
        Picture { panels: self.shown_unless_unfit(state).unwrap_or_default(), legend: Vec::new() }
    }

    /// What went wrong in a `show` so far.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.warning.borrow().clone().unwrap_or_default()
    }

    /// The placements that these moves are.
    pub fn laid(&self, moves: &[String]) -> Vec<usize> {
        let mut notation = self.notation.borrow_mut();
        let notation = notation.get_or_insert_with(|| Notation::new(self.program));
        let placement = |text: &String| match notation.call(text, None).ok()?.action.origin {
            Origin::Placement(placement) => Some(placement),
            Origin::Move(_) => None,
        };
        moves.iter().filter_map(placement).collect()
    }

    /// For a state that may break the rules, and so be unfit to show. Only a fault that needs no state is a mistake.
    pub(super) fn shown_unless_unfit(&self, state: &[u16]) -> Option<Vec<Panel>> {
        let shows = &self.program.project.shows;
        let is_wrong =
            |show: &Show| self.panel(show, state, None).is_err_and(|fault| fault.code() != Some(Code::ReadsState));
        let panels: Option<Vec<_>> = shows.iter().map(|show| self.panel(show, state, Some(state)).ok()).collect();
        panels.or_else(|| shows.iter().any(is_wrong).then(|| self.shown(state))?)
    }

    /// `readable` is the state, if expressions may read it.
    fn panel(&self, show: &Show, state: &[u16], readable: Option<&[u16]>) -> Fallible<Panel> {
        let mut budget = self.budget.clone();
        let mut locals = Locals::default();
        show::shown(&mut Evaluator::new(self.program, &mut budget, &mut locals, readable), show, state)
    }

    pub(super) fn shown(&self, state: &[u16]) -> Option<Vec<Panel>> {
        if self.warning.borrow().is_some() {
            return None;
        }
        let panel =
            |show: &Show| self.panel(show, state, Some(state)).map_err(|fault| fault.into_diagnostic(show.span));
        let panels = self.program.project.shows.iter().map(panel).collect::<Result<Vec<_>, _>>();
        let warning = |fault: Diagnostic| {
            Diagnostic { code: Code::BrokenShow, message: format!("this cannot be shown: {}", fault.message), ..fault }
                .note("every variable is drawn plainly instead")
        };
        let remember = |fault: Result<Option<Diagnostic>, _>| {
            self.warning.replace(Some(fault.ok().flatten().map(warning).into_iter().collect()))
        };
        panels.map_err(remember).ok()
    }
}
