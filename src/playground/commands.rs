//! The commands of the program, with what each would print gathered into one report.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::File;
use super::browser::{self, Browser};
use crate::diagnostic::{Diagnostic, Failure, Sources, render};
use crate::driver::logic::{Generator, Layout, Wishes};
use crate::driver::{self, Cases, Outcome, Puzzle, Searcher, Setup, TestOptions};
use crate::limits::{Limits, Listener};
use crate::meaning::Project;
use crate::odds::Question;
use crate::output::logic::generate;
use crate::output::solve::Style;
use crate::output::sweep::{Entry, Sweep};
use crate::output::{self, heading, svg};
use crate::picture::{Artist, Picture};
use crate::search::{Effort, Verdict};

const MILLISECONDS_BETWEEN_REPORTS: u64 = 100;

#[derive(Deserialize)]
pub struct Command {
    verb: Verb,
    #[serde(default)]
    options: Options,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Verb {
    Solve,
    Count,
    Explain,
    Generate,
    Test,
    /// The puzzle as it is set, to be printed.
    Blank,
    /// A picture with no words.
    Thumbnail,
    Import,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Options {
    sets: Vec<String>,
    start: Option<String>,
    state: Option<String>,
    scramble: Option<String>,
    aim: Aim,
    within: Option<u64>,
    steps: bool,
    seed: u64,
    difficulty: Option<[usize; 2]>,
    layout: Option<Layout>,
    /// To import: a puzzle, and perhaps its scrambles.
    files: Vec<(PathBuf, Vec<u8>)>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Aim {
    #[default]
    Balanced,
    Quick,
    Optimal,
    Average,
    Chance,
}

#[derive(Default, Serialize)]
pub struct Report {
    text: String,
    diagnostics: String,
    /// An SVG document.
    picture: Option<String>,
    /// What `--format json` would print.
    results: Vec<Value>,
}

struct Run<'a> {
    options: &'a Options,
    limits: &'a Limits,
    sources: Arc<Sources>,
    diagnostics: Vec<Diagnostic>,
    report: Report,
}

pub fn run(file: &File, Command { verb, options }: &Command, mut limits: Limits) -> Report {
    limits.listener = Some(listener(&limits));
    let host =
        if *verb == Verb::Import { Arc::new(Browser::holding(options.files.clone())) } else { limits.host.clone() };
    let sources = Arc::new(Sources::on(host));
    let mut run = Run { options, limits: &limits, sources, diagnostics: Vec::new(), report: Report::default() };
    match run.perform(*verb, file) {
        Ok(()) => {}
        Err(Failure::Invalid(diagnostics)) => run.note(diagnostics),
        Err(Failure::Stopped(stop)) => {
            run.report.text += &format!("{} before there was an answer.\n", output::stopped(stop));
        }
        Err(Failure::StoppedCompiling(stop, culprit)) => {
            run.report.text += &output::stopped_compiling(stop, culprit, &run.sources);
        }
    }
    let diagnostics = run.diagnostics.iter().map(|diagnostic| render(diagnostic, &run.sources, false) + "\n").collect();
    Report { diagnostics, ..run.report }
}

impl Run<'_> {
    fn perform(&mut self, verb: Verb, file: &File) -> Result<(), Failure> {
        if verb == Verb::Import {
            return self.import();
        }
        let project = driver::load(&self.sources, &file.name)?;
        match verb {
            Verb::Generate => self.generate(project),
            Verb::Test => self.test(project),
            _ => self.each_case(verb, project),
        }
    }

    fn each_case(&mut self, verb: Verb, project: Arc<Project>) -> Result<(), Failure> {
        let cases = Cases::new(project, &self.options.setup(), self.limits)?;
        let axes = cases.axes();
        let mut table = (!axes.is_empty() && matches!(verb, Verb::Solve | Verb::Count)).then(|| Sweep::new(axes));
        let ended = cases.search(|puzzle, searcher| {
            self.note(puzzle.warnings.clone());
            match (verb, &mut table) {
                (Verb::Explain, _) => {
                    let description = driver::describe(puzzle, searcher)?;
                    self.report.text +=
                        &(heading(puzzle) + &output::explain::text(puzzle, &description, &self.sources));
                }
                (Verb::Blank | Verb::Thumbnail, _) => self.draw(verb, puzzle, searcher)?,
                (_, Some(table)) => {
                    let entry = Entry::of_outcome(&self.search(verb, puzzle, searcher)?, verb == Verb::Count);
                    self.report.text += &table.add(&puzzle.position, entry);
                }
                (_, None) => self.answer(verb, puzzle, searcher)?,
            }
            let stop = self.limits.check().err().filter(|_| table.is_some());
            Ok(stop.map_or(ControlFlow::Continue(()), |_| ControlFlow::Break(())))
        });
        self.report.text += &table.as_mut().map(Sweep::finish).unwrap_or_default();
        if let (ControlFlow::Break(()), Err(stop)) = (ended?, self.limits.check()) {
            self.report.text += &format!("\n{}, so the results end here.\n", output::stopped(stop));
        }
        Ok(())
    }

    fn answer(&mut self, verb: Verb, puzzle: &Puzzle, searcher: &mut Searcher<'_>) -> Result<(), Failure> {
        let steps = self.options.steps;
        // The picture of a sequence or a strategy shows every step.
        searcher.keeps_steps = steps || !puzzle.is_logic();
        let outcome = self.search(verb, puzzle, searcher)?;
        let artist = searcher.artist(puzzle);
        let text = output::solve::text(puzzle, &artist, &outcome, Style { steps, is_brief: false });
        self.report.text += &(heading(puzzle) + &text.render(false));
        self.report.picture = outcome.cost().map(|_| svg::solution(puzzle, &artist, &outcome, steps));
        self.note(outcome.warnings.iter().cloned().chain(artist.warnings()));
        Ok(())
    }

    fn search(&mut self, verb: Verb, puzzle: &Puzzle, searcher: &mut Searcher<'_>) -> Result<Outcome, Failure> {
        searcher.within = self.options.within;
        let outcome = match (verb, self.options.aim) {
            (Verb::Count, _) => searcher.count(puzzle, puzzle.symmetries.unproved.is_empty())?,
            (_, Aim::Quick) => searcher.solve(puzzle, Effort::Quick)?,
            (_, Aim::Optimal) => searcher.solve(puzzle, Effort::Optimal)?,
            _ => searcher.solve(puzzle, Effort::Balanced)?,
        };
        self.report.results.push(output::solve::json(puzzle, &outcome, false));
        Ok(outcome)
    }

    fn draw(&mut self, verb: Verb, puzzle: &Puzzle, searcher: &mut Searcher<'_>) -> Result<(), Failure> {
        self.report.text = puzzle.title().into();
        self.report.picture = Some(match verb {
            Verb::Thumbnail => thumbnail(puzzle, searcher)?.figure().document(puzzle.title()),
            _ => svg::sheets(puzzle, &[(String::new(), puzzle.draw_start(&searcher.artist(puzzle)))]),
        });
        Ok(())
    }

    fn generate(&mut self, project: Arc<Project>) -> Result<(), Failure> {
        let Options { sets, seed, difficulty, layout, .. } = self.options;
        let setup = Setup { sets: sets.clone(), state: Some(String::new()), ..Setup::default() };
        let blank = Cases::new(project, &setup, self.limits)?.only()?;
        let wishes = Wishes { difficulty: difficulty.map(|[least, most]| least..=most), layout: *layout };
        let generator = Generator::new(&blank, &setup, &wishes, self.limits)?;
        if let Some(outcome) = generator.contradiction()? {
            return Err(outcome.warnings.into());
        }
        match generator.generate(*seed)? {
            Ok(generated) => {
                let puzzle = &generated.puzzle;
                let picture = puzzle.draw_start(&Artist::new(&puzzle.program, &self.limits.with_grace(driver::GRACE)));
                self.report.text = generate::text(&generated, &picture, true);
                self.report.results.push(generate::json(&generated));
                self.report.picture = Some(svg::sheets(&blank, &[(generate::caption(&generated), picture)]));
            }
            Err(given_up) => self.report.text = generate::given_up(*seed, &wishes, &given_up),
        }
        Ok(())
    }

    fn test(&mut self, project: Arc<Project>) -> Result<(), Failure> {
        let name = project.root.name.clone();
        let checked = driver::check_expectations(project, TestOptions::default(), self.limits)?;
        self.report.text = output::test::file_text(&name, &checked, &self.sources);
        self.report.results.push(output::test::json(&checked, &self.sources));
        for checked in checked {
            if let driver::Finding::Broken(diagnostics) = checked.finding {
                self.note(diagnostics);
            }
        }
        Ok(())
    }

    fn import(&mut self) -> Result<(), Failure> {
        let path = |index: usize| self.options.files.get(index).map(|(path, _)| path.as_path());
        let (source, warnings) = driver::import(&self.sources, path(0).unwrap_or("".as_ref()), path(1))?;
        self.report.text = source.text.clone();
        self.report.results.push(json!({"status": "imported"}));
        self.note(warnings);
        Ok(())
    }

    fn note(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        for diagnostic in diagnostics {
            if !self.diagnostics.contains(&diagnostic) {
                self.diagnostics.push(diagnostic);
            }
        }
    }
}

impl Options {
    fn setup(&self) -> Setup {
        let question = match self.aim {
            Aim::Average => Question::Average,
            Aim::Chance => Question::Chance { within: self.within },
            _ => Question::Worst,
        };
        let (start, state, scramble) = (self.start.clone(), self.state.clone(), self.scramble.clone());
        Setup { sets: self.sets.clone(), start, state, scramble, question, ..Setup::default() }
    }
}

/// Empty boards all look alike, so a packing is shown solved.
fn thumbnail(puzzle: &Puzzle, searcher: &mut Searcher<'_>) -> Result<Picture, Failure> {
    searcher.keeps_steps = true;
    if puzzle.program.project.board.is_some()
        && let Verdict::Solved { solution, .. } = searcher.solve(puzzle, Effort::Quick)?.answer.verdict
        && let Some(last) = solution.states.last()
    {
        return Ok(searcher.artist(puzzle).draw(last, solution.moves.as_deref().unwrap_or_default()));
    }
    Ok(puzzle.draw_start(&searcher.artist(puzzle)))
}

fn listener(limits: &Limits) -> Listener {
    let host = limits.host.clone();
    let due = AtomicU64::new(0);
    Arc::new(move |progress| {
        let now = host.now().as_millis() as u64;
        if now >= due.load(Relaxed) {
            due.store(now + MILLISECONDS_BETWEEN_REPORTS, Relaxed);
            browser::send(&json!({"progress": {"doing": progress.doing, "fraction": progress.fraction}}));
        }
    })
}
