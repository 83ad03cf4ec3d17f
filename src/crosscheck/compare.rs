//! Asks puzc everything about one program, in every way, and compares with brute force.
//!
//! A failure's text names the comparison before its first colon.

use std::fmt::Debug;
use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;

use super::brute::sequences::{Graph, Solutions};
use super::brute::{beliefs, claims, sets};
use super::table::Table;
use super::{Tally, generate, lowering, odds};
use crate::diagnostic::{Code, Failure, Sources};
use crate::driver::{self, Cases, Explored, Puzzle, Scope, Searcher, Setup};
use crate::ir::{Class, Rules};
use crate::limits::{Limits, Switches};
use crate::lower::{self, Compiled};
use crate::meaning::{Program, Project, Settings};
use crate::reference::Call;
use crate::reference::verify::Judgement;
use crate::search::{Count, Effort, Verdict};

/// What brute force found. A field is empty where it gave up, or does not apply.
#[derive(Default)]
struct Truth {
    cost: Option<Option<u64>>,
    solutions: Option<Count>,
    distinct: Option<Count>,
    layers: Option<Vec<u64>>,
    layers_to_goal: Option<Vec<u64>>,
    beliefs: Option<u64>,
    /// Whether `secret G` is the very first statement of every move.
    leads_with_secret: bool,
    /// Whether play can meet a fault, so that any question may get an error for its answer.
    faults: bool,
}

pub fn check(program: &generate::Program, seed: u64, switches: &Switches, tally: &mut Tally) -> Result<(), String> {
    let mut note = |kind| *tally.entry(kind).or_default() += 1;
    let text = program.text();
    let limits = limits(1, switches);
    let project = load(&text);
    if let Err(failure) = compile(&project, &Setup { no_symmetry: true, ..Setup::default() }, &limits) {
        return excused(&failure).map(note);
    }
    let listed = lower::compile(&project, &Settings { list_all: true, ..Settings::new(&project) }, None, &limits);
    let Compiled { program: meaning, rules, .. } =
        listed.map_err(|failure| format!("listing: {}", summary(&failure)))?;
    let Some(table) = Table::new(&meaning, &calls(&meaning, &rules)) else {
        note("too large");
        return Ok(());
    };
    lowering::compare(&rules, &table)?;

    let verdicts = (0..meaning.symmetries.len()).map(|claim| claims::holds(&table, claim)).collect_vec();
    match compile(&project, &Setup::default(), &limits) {
        Ok(_) if verdicts.contains(&Some(false)) => return Err(format!("false claim accepted: {verdicts:?}")),
        Ok(puzzle) => same("undecided claims", puzzle.symmetries.unproved.len(), 0)?,
        Err(failure) if program.guesses.is_empty() || verdicts.iter().all(|&verdict| verdict == Some(true)) => {
            return Err(format!("true claim refused: {}", summary(&failure)));
        }
        Err(failure) => {
            same("refusal of a claim", code(&failure), Some(Code::FalseSymmetry))?;
            note("claim refuted");
            return check(&generate::Program { guesses: Vec::new(), ..program.clone() }, seed, switches, tally);
        }
    }

    let class = rules.class;
    let truth = Truth::of(&table, &meaning, class);
    note(match (truth.cost, class) {
        _ if truth.faults => "faults",
        (None, _) => "too many beliefs",
        (Some(None), _) => "unsolvable",
        (Some(Some(0)), _) => "free",
        (_, Class::Path) => "path solved",
        (_, Class::Cover) => "cover solved",
        (_, Class::Belief) => "belief solved",
        (_, Class::Logic) => unreachable!("these programs have moves"),
    });
    if truth.distinct.is_some() && truth.distinct != truth.solutions {
        note("fewer distinct");
    }
    if truth.cost.is_none() {
        return Ok(());
    }
    let backends = match class {
        Class::Cover => &[Class::Cover, Class::Path, Class::Belief][..],
        Class::Path => &[Class::Path, Class::Belief],
        Class::Belief | Class::Logic => &[Class::Belief],
    };
    let mut printed = Vec::new();
    let variants = backends.iter().flat_map(|&backend| [(backend, false, 1), (backend, true, 1)]);
    for (backend, no_symmetry, threads) in variants.chain([(class, false, 3)]) {
        let setup = Setup { backend: Some(backend), no_symmetry, ..Setup::default() };
        if !no_symmetry || !rules.claims.is_empty() {
            let context = |fault| format!("{backend} {fault} (no symmetry: {no_symmetry}, threads: {threads})");
            printed.push(truth.compare(&project, &setup, self::limits(threads, switches), tally).map_err(context)?);
        }
    }
    same("solution on three threads", printed.last(), printed.first())?;
    let disguised = program.disguised(seed);
    truth
        .compare(&load(&disguised), &Setup::default(), self::limits(1, switches), tally)
        .map_err(|fault| format!("disguised {fault}\n{disguised}"))?;
    if class == Class::Belief && !truth.faults {
        odds::compare(&project, &table, seed, switches, tally)?;
    }
    if switches.forces("symmetry") && !truth.faults && !text.contains("symmetry found_") {
        check_found(&project, &text, seed, switches, tally)?;
    }
    Ok(())
}

/// Pastes in the symmetries that `explain` prints, which must then pass as true claims.
fn check_found(
    project: &Arc<Project>,
    text: &str,
    seed: u64,
    switches: &Switches,
    tally: &mut Tally,
) -> Result<(), String> {
    let limits = limits(1, switches);
    let explain = |puzzle: Puzzle| {
        Ok((puzzle.rules.class, driver::describe(&puzzle, &mut Searcher::new(&puzzle, &limits))?.found))
    };
    let (class, found) = compile(project, &Setup::default(), &limits)
        .and_then(explain)
        .map_err(|failure| format!("explain: {}", summary(&failure)))?;
    if found.is_empty() {
        return Ok(());
    }
    let kind = match class {
        Class::Path => "found for path",
        Class::Cover => "found for cover",
        Class::Belief | Class::Logic => "found for belief",
    };
    *tally.entry(kind).or_default() += 1;
    let pasted = generate::Program { declarations: [vec![text.to_owned()], found].concat(), guesses: Vec::new() };
    check(&pasted, seed, switches, tally).map_err(|fault| format!("pasted {fault}\n{}", pasted.text()))
}

impl Truth {
    fn of(table: &Table, meaning: &Program, class: Class) -> Self {
        if class == Class::Belief {
            let found = beliefs::solve(table);
            let (cost, beliefs) = found.map(|found| (found.cost, found.count as u64)).unzip();
            let leads_with_secret = table.leading.is_some();
            return Self { cost, beliefs, leads_with_secret, faults: table.has_fault(), ..Self::default() };
        }
        let graph = Graph::new(table);
        let number = |count: usize| Count::Finite(count.into());
        let (solutions, distinct) =
            match if class == Class::Cover { sets::solutions(table, &graph) } else { graph.cheapest() } {
                Solutions::Many => (None, None),
                Solutions::Endless => (Some(Count::Infinite), Some(Count::Infinite)),
                Solutions::Listed(solutions) => {
                    let group = symmetries(table, meaning, &graph);
                    let classes = group.map(|group| claims::count_classes(&solutions, &group, class == Class::Path));
                    (Some(number(solutions.len())), classes.map(number))
                }
            };
        let layers = graph.layers();
        let left = graph.to_goal(|_| 1);
        let by_distance = layers.iter().flatten().filter_map(|&state| left[state]).counts();
        let deepest = by_distance.keys().max().map_or(0, |distance| distance + 1);
        Self {
            cost: Some(graph.least_cost()),
            solutions,
            distinct,
            layers: Some(layers.iter().map(|layer| layer.len() as u64).collect()),
            layers_to_goal: Some(
                (0..deepest).map(|at| by_distance.get(&at).map_or(0, |&count| count as u64)).collect(),
            ),
            beliefs: None,
            leads_with_secret: false,
            faults: graph.meets_fault(),
        }
    }

    /// Gives the best solution as it is printed. The driver has had the interpreter replay each solution.
    fn compare(
        &self,
        project: &Arc<Project>,
        setup: &Setup,
        limits: Limits,
        tally: &mut Tally,
    ) -> Result<String, String> {
        let puzzle = compile(project, setup, &limits).map_err(|failure| format!("compile: {}", summary(&failure)))?;
        let mut printed = String::new();
        for effort in [Effort::Quick, Effort::Balanced, Effort::Optimal] {
            let Some(outcome) = self.answered("solve", Searcher::new(&puzzle, &limits).solve(&puzzle, effort))? else {
                continue;
            };
            outcome.answer.methods.iter().for_each(|run| *tally.entry(run.name).or_default() += 1);
            let least = self.cost.flatten();
            same("solvable", (outcome.cost().is_some(), outcome.is_unsolvable()), (least.is_some(), least.is_none()))?;
            if let (Verdict::Solved { solution, cost }, Some(least)) = (outcome.answer.verdict, least) {
                let bound = outcome.answer.lower_bound;
                let slack = effort != Effort::Optimal && (bound..=cost).contains(&least);
                same("bound and cost", if slack { (least, least) } else { (bound, cost) }, (least, least))?;
                printed = solution.text;
                if let Some(moves) = solution.moves.filter(|_| effort == Effort::Optimal) {
                    no_shortcut_passes(&puzzle, &moves, least)?;
                }
            }
        }
        let searcher = &mut Searcher::new(&puzzle, &limits);
        if puzzle.backend == puzzle.rules.class {
            self.compare_counts(&puzzle, searcher, setup.no_symmetry)?;
            self.compare_space(&puzzle, searcher)?;
        }
        Ok(printed)
    }

    fn compare_counts(&self, puzzle: &Puzzle, searcher: &mut Searcher, no_symmetry: bool) -> Result<(), String> {
        let distinct = if no_symmetry { &self.solutions } else { &self.distinct };
        for (is_distinct, expected) in [(false, &self.solutions), (true, distinct)] {
            let Some(expected) = expected else { continue };
            let Some(outcome) = self.answered("count", searcher.count(puzzle, is_distinct))? else { continue };
            let (solutions, classes) = outcome.counts.map(|counts| (counts.solutions, counts.distinct)).unzip();
            same("solutions", &solutions, &self.solutions)?;
            same("distinct", classes.flatten().as_ref(), is_distinct.then_some(expected))?;
            if *expected == Count::Infinite {
                continue;
            }
            let mut listed = Vec::new();
            let ended = searcher.list(puzzle, is_distinct, &mut |outcome| {
                if let Verdict::Solved { solution, .. } = outcome.answer.verdict {
                    listed.push(solution.text);
                }
                std::ops::ControlFlow::Continue(())
            });
            if self.answered("list", ended)?.is_some() {
                same("listed", &Count::Finite(listed.len().into()), expected)?;
                same("listed once", listed.iter().all_unique(), true)?;
            }
        }
        Ok(())
    }

    fn compare_space(&self, puzzle: &Puzzle, searcher: &mut Searcher) -> Result<(), String> {
        for (to_goal, layers) in [(false, &self.layers), (true, &self.layers_to_goal)] {
            if to_goal && layers.is_none() {
                continue;
            }
            match self.answered("explore", driver::explore(puzzle, searcher, Scope { to_goal, ..Scope::default() }))? {
                Some(Explored::States(found)) => {
                    same("fault met by explore", false, self.faults)?;
                    same(if to_goal { "layers to the goal" } else { "layers" }, Some(&found.layers), layers.as_ref())?;
                }
                // Only the compiler sees past statements that do nothing, and then it counts up to G.
                Some(Explored::Beliefs(_)) if puzzle.symmetries.blind.is_some() && !self.leads_with_secret => {}
                Some(Explored::Beliefs(found)) if !self.faults => same("beliefs", Some(found.beliefs), self.beliefs)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Nothing if the puzzle has a fault, and that is what was reported.
    fn answered<T>(&self, question: &str, result: Result<T, Failure>) -> Result<Option<T>, String> {
        match result {
            Err(failure) if !self.faults || code(&failure).is_none_or(|code| code == Code::Internal) => {
                Err(format!("{question} failed: {}", summary(&failure)))
            }
            result => Ok(result.ok()),
        }
    }
}

/// The verifier must not accept anything that costs less than the best.
fn no_shortcut_passes(puzzle: &Puzzle, moves: &[String], least: u64) -> Result<(), String> {
    for left_out in [0, moves.len().saturating_sub(1)] {
        let shorter = moves.iter().enumerate().filter(|&(at, _)| at != left_out).map(|(_, name)| name).join(" ");
        let source = puzzle.program.project.sources.add("shortcut", None, format!("Moves:\n{shorter}\n"));
        if let Ok(Judgement::Valid { cost }) = puzzle.verify(&source, &Limits::default()) {
            same("verified shortcut", cost.min(least), least)?;
        }
    }
    Ok(())
}

/// Those that fix the start, as permutations of the graph's turns.
fn symmetries(table: &Table, meaning: &Program, graph: &Graph) -> Option<Vec<Vec<usize>>> {
    let Some(board) = &meaning.board else { return claims::fixing_start(table, graph) };
    let turn = |action: u32| graph.turns.iter().position(|turn| turn.0 == action as usize);
    let generator = |isometry: &crate::meaning::board::Isometry| {
        Some((vec![0], graph.turns.iter().map(|it| turn(isometry.placements[it.0])).collect::<Option<_>>()?))
    };
    let generators: Vec<_> = board.isometries.iter().map(generator).collect::<Option<_>>()?;
    Some(claims::closure(0, graph.turns.len(), &generators)?.into_iter().map(|element| element.1).collect())
}

/// The moves of the rules, as the interpreter plays them.
fn calls(meaning: &Program, rules: &Rules) -> Vec<Call> {
    let mut grounds = 0;
    let call = |action: &crate::ir::Move| {
        grounds += usize::from(action.power == 1);
        Call { action: meaning.moves[grounds - 1].clone(), power: action.power.into() }
    };
    rules.moves.iter().map(call).collect()
}

/// The generator does not avoid every mistake, but it knows which ones it can make.
fn excused(failure: &Failure) -> Result<&'static str, String> {
    match code(failure) {
        Some(Code::WrongStart) => Ok("refused start"),
        Some(Code::OutOfRange | Code::OutsideDomain | Code::NothingToPick) => Ok("refused fault"),
        Some(Code::FalseSymmetry) => Ok("refused secret"),
        _ => Err(format!("refused as {:?}: {}", code(failure), summary(failure))),
    }
}

pub fn limits(threads: usize, switches: &Switches) -> Limits {
    let mut limits = Limits::new(threads, 2 << 30, Some(Duration::from_secs(60)));
    limits.switches = switches.clone();
    limits
}

fn load(text: &str) -> Arc<Project> {
    let sources = Arc::new(Sources::default());
    driver::load_source(&sources, sources.add("random.puz", None, text)).expect("mistakes stay in the project")
}

pub fn compile(project: &Arc<Project>, setup: &Setup, limits: &Limits) -> Result<Puzzle, Failure> {
    Cases::new(project.clone(), setup, limits)?.only()
}

fn code(failure: &Failure) -> Option<Code> {
    let Failure::Invalid(diagnostics) = failure else { return None };
    diagnostics.iter().find(|diagnostic| diagnostic.is_error()).map(|error| error.code)
}

pub fn summary(failure: &Failure) -> String {
    let Failure::Invalid(diagnostics) = failure else { return format!("{failure:?}") };
    let words = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).flat_map(|error| {
        [&error.message].into_iter().chain(error.labels.iter().map(|label| &label.text)).chain(&error.notes)
    });
    words.format("; ").to_string()
}

pub fn same<T: PartialEq + Debug>(what: &str, found: T, expected: T) -> Result<(), String> {
    if found == expected { Ok(()) } else { Err(format!("{what}: found {found:?}, expected {expected:?}")) }
}
