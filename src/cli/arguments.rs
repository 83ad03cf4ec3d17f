//! The commands and their options. The comments here are the text of `--help` and of the manual page.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgGroup, Args, Parser, Subcommand, ValueEnum, ValueHint};

use super::cache::Listing;
use super::convert::{Export, Import};
use super::generate::Generate;
use super::long_run::{LongRunOptions, Merge};
use super::play::Play;
use super::usage;
use crate::diagnostic::Diagnostic;
use crate::driver::Setup;
use crate::ir::Class;
use crate::odds::Question;
use crate::search::Effort;

const EXAMPLES: &str = "\
Examples:
  puzc examples                              list the shipped puzzles
  puzc examples glasses > glasses.puz        save one
  puzc solve glasses.puz                     solve it
  puzc solve glasses.puz --set wells=3..=6 --set hands=1..=5
  puzc solve glasses.puz | puzc verify glasses.puz -

Exit status:
  0 solved, valid or passed   1 unsolvable, invalid or failed   2 bad input
  3 stopped by a limit        130 interrupted";

const SOLVE_EXAMPLES: &str = "\
Examples:
  puzc solve rubiks-cube.puz --scramble \"R U R' U'\"
  puzc solve top-spin.puz --optimal --set 'endgame=0..<24'
  puzc solve jugs.puz --steps
  puzc solve six-piece-burr.puz --count --apart
  puzc solve mastermind.puz --average
  puzc solve wordle.puz --chance --within 3 --opening crane
  puzc solve queens.puz --count --set n=10 --format json";

const EXPLORE_EXAMPLES: &str = "\
Examples:
  puzc explore top-spin.puz --set beads=8 --start initial
  puzc explore rubiks-cube.puz --start initial --depth 4
  puzc explore glasses.puz --all";

const GENERATE_EXAMPLES: &str = "\
Examples:
  puzc generate number-place.puz --seed 7 --layout half-turn
  puzc generate skyscrapers.puz --count 6 --difficulty 3..=5 --format svg > sheet.svg";

const VERIFY_EXAMPLES: &str = "\
Examples:
  puzc solve glasses.puz > answer.txt && puzc verify glasses.puz answer.txt
  echo \"U R U' R'\" | puzc verify rubiks-cube.puz - --scramble \"R U R' U'\"";

/// Solves puzzles that are described in .puz files
#[derive(Parser)]
#[command(name = "puzc", version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub run: RunOptions,
}

#[derive(Subcommand)]
pub enum Command {
    /// Solve a puzzle, and print the solution
    #[command(after_help = SOLVE_EXAMPLES)]
    Solve(Solve),
    /// Report the mistakes in files, without solving
    Check(Check),
    /// Say what the compiler made of a file, or explain the code of a diagnostic
    Explain(Explain),
    /// Count the reachable states by distance, or the beliefs by size
    #[command(after_help = EXPLORE_EXAMPLES)]
    Explore(Explore),
    /// Replay a solution or a strategy
    #[command(after_help = VERIFY_EXAMPLES)]
    Verify(Verify),
    /// Make new puzzles from a file with clues
    #[command(after_help = GENERATE_EXAMPLES)]
    Generate(Generate),
    /// Play a puzzle, in the terminal or in a browser
    Play(Play),
    /// Check every `expect` in files and folders
    Test(Test),
    /// Convert another tool's file to .puz
    Import(Import),
    /// Convert a puzzle to another tool's format
    Export(Export),
    /// Add up the results of the shards of a count
    Merge(Merge),
    /// List the tables in a folder that --cache has filled, and check them
    Cache(Listing),
    /// Rewrite files in the canonical layout
    Fmt(Fmt),
    /// Serve an editor, by the Language Server Protocol on standard input and output
    Lsp {
        /// Some editors pass this, and it changes nothing
        #[arg(long, hide = true)]
        stdio: bool,
        /// Others pass this. The server ends when its input does
        #[arg(long = "clientProcessId", hide = true, value_name = "PID")]
        client_process_id: Option<String>,
    },
    /// List the shipped puzzles, or print one
    Examples {
        /// The puzzle to print
        name: Option<String>,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, for `man`
    Manual,
}

#[derive(Args)]
#[command(group = ArgGroup::new("long").args(["count", "optimal", "highest_level"]).multiple(true))]
#[command(group = ArgGroup::new("counted").args(["count", "highest_level"]).multiple(true))]
#[command(group = ArgGroup::new("asked").args(["average", "chance", "opening"]).multiple(true).conflicts_with_all(["count", "all", "checkpoint", "shard"]))]
pub struct Solve {
    /// The puzzle, or - for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    pub file: PathBuf,
    /// Never settle for less than the best solution
    #[arg(long)]
    pub optimal: bool,
    /// Take the first good solution
    #[arg(long, conflicts_with_all = ["optimal", "count", "all"])]
    pub quick: bool,
    /// Count the solutions: sets of moves for `cover`, cheapest sequences for `path`, assignments for `logic`
    #[arg(long)]
    pub count: bool,
    /// List the solutions
    #[arg(long)]
    pub all: bool,
    /// Take only solutions that cost at most this. --all and --count then take all of those, not just the cheapest
    #[arg(long, value_name = "COST", allow_negative_numbers = true, value_parser = cost, conflicts_with_all = ["checkpoint", "shard"])]
    pub within: Option<u64>,
    /// Take only the packings of cubes that come apart by sliding, and give the moves. Rotations are not tried
    #[arg(long, conflicts_with_all = ["asked", "within", "blank"])]
    pub apart: bool,
    /// Count as --count --apart does, for the packing that takes the most moves to free a first part
    #[arg(long, conflicts_with_all = ["asked", "within", "all", "quick", "optimal"])]
    pub highest_level: bool,
    /// With --all: list one solution of each class under symmetry
    #[arg(long)]
    pub distinct: bool,
    /// Show the state after each move, what the player knows at each step, or the deductions that solve a logic puzzle
    #[arg(long)]
    pub steps: bool,
    /// Do not solve: draw the puzzle as it is set, with its rules
    #[arg(long, conflicts_with_all = ["long", "asked", "all", "steps", "quick", "within"])]
    pub blank: bool,
    /// Solve one scramble for each line of this file
    #[arg(long, value_name = "PATH", conflicts_with_all = ["scramble", "random"])]
    pub scrambles: Option<PathBuf>,
    #[command(flatten)]
    pub question: QuestionOptions,
    #[command(flatten)]
    pub puzzle: PuzzleOptions,
    #[command(flatten)]
    pub long_run: LongRunOptions,
}

#[derive(Args)]
pub struct Check {
    /// The puzzles, or - for standard input
    #[arg(required = true, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub puzzle: PuzzleOptions,
}

#[derive(Args)]
pub struct Explain {
    /// A puzzle, - for standard input, or a code such as E0201
    #[arg(value_name = "FILE|CODE", value_hint = ValueHint::FilePath)]
    pub file: PathBuf,
    /// Print the compiled form
    #[arg(long)]
    pub ir: bool,
    #[command(flatten)]
    pub puzzle: PuzzleOptions,
}

#[derive(Args)]
pub struct Explore {
    /// The puzzle, or - for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    pub file: PathBuf,
    /// List the states or beliefs
    #[arg(long)]
    pub all: bool,
    /// Stop after this many moves
    #[arg(long, value_name = "N")]
    pub depth: Option<u64>,
    /// Measure the distance to the nearest goal, not from the start
    #[arg(long)]
    pub to_goal: bool,
    #[command(flatten)]
    pub puzzle: PuzzleOptions,
}

#[derive(Args)]
pub struct Verify {
    /// The puzzle, or - for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    pub file: PathBuf,
    /// A file with the solution, as `solve` prints it or as a list of moves, or - for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    pub solution: PathBuf,
    /// Allow no play to cost more than this. With --chance, one that would is lost
    #[arg(long, value_name = "COST", allow_negative_numbers = true, value_parser = cost)]
    pub within: Option<u64>,
    #[command(flatten)]
    pub question: QuestionOptions,
    #[command(flatten)]
    pub puzzle: PuzzleOptions,
}

#[derive(Args)]
pub struct Test {
    /// Puzzles, and folders to search for them
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Check those marked `slow` too
    #[arg(long)]
    pub slow: bool,
    /// Use this backend for costs, in place of the one that the puzzle selects
    #[arg(long, value_enum)]
    pub backend: Option<Backend>,
    /// Search without symmetries, declared or found, unless an `expect` names `distinct`
    #[arg(long)]
    pub no_symmetry: bool,
}

#[derive(Args)]
pub struct Fmt {
    /// Puzzles, and folders to search for them; - prints standard input, formatted
    #[arg(default_value = "-", value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Change nothing; list the files that would change, and exit 1 if there are any
    #[arg(long)]
    pub check: bool,
}

#[derive(Args)]
pub struct QuestionOptions {
    /// Let fair chance pick the secrets, and judge by the expected cost. The strategy must still win
    #[arg(long, conflicts_with = "chance")]
    pub average: bool,
    /// Let fair chance pick the secrets, and judge by the probability of winning, --within a cost or not
    #[arg(long)]
    pub chance: bool,
    /// Begin with these moves, whatever is seen
    #[arg(long, value_name = "MOVES", allow_hyphen_values = true)]
    pub opening: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "The puzzle and its start")]
pub struct PuzzleOptions {
    /// Set a param. For an integer param, a range or list sweeps it
    #[arg(long, value_name = "NAME=VALUE")]
    pub set: Vec<String>,
    /// Set a string param to the text of a file
    #[arg(long, value_name = "NAME=PATH")]
    pub set_file: Vec<String>,
    /// Begin at this named start
    #[arg(long, value_name = "NAME")]
    pub start: Option<String>,
    /// Run these statements on the initial values, or on --start
    #[arg(long, value_name = "STATEMENTS", allow_hyphen_values = true)]
    pub state: Option<String>,
    /// Play these moves from the initial values, or from --start
    #[arg(long, value_name = "MOVES", allow_hyphen_values = true)]
    pub scramble: Option<String>,
    /// Begin at a random reachable state
    #[arg(long, value_name = "SEED")]
    pub random: Option<u64>,
    /// Solve for this condition, in place of the file's goal
    #[arg(long, value_name = "CONDITION", allow_hyphen_values = true)]
    pub goal: Option<String>,
    /// Solve to the state that these moves make of the initial values, or to the pattern in this file
    #[arg(long, value_name = "MOVES|PATH", allow_hyphen_values = true, conflicts_with = "goal")]
    pub target: Option<String>,
    /// Use only these moves and their powers, as in U,R,F
    #[arg(long, value_name = "MOVES", allow_hyphen_values = true)]
    pub moves: Option<String>,
    /// Use this backend, in place of the one that the puzzle selects
    #[arg(long, value_enum)]
    pub backend: Option<Backend>,
    /// Search without symmetries, declared or found
    #[arg(long)]
    pub no_symmetry: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Output and limits")]
pub struct RunOptions {
    /// The form of the results on standard output
    #[arg(long, global = true, value_enum, default_value_t)]
    pub format: Format,
    /// How many threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// Stop after this long, as in 30s or 2h
    #[arg(long, global = true, value_name = "TIME", value_parser = duration)]
    pub time_limit: Option<Duration>,
    /// Use no more memory than this, as in 500M or 2G [default: two thirds of what the machine or cgroup allows]
    #[arg(long, global = true, value_name = "SIZE", value_parser = size)]
    pub memory_limit: Option<usize>,
    /// Keep the tables that are slow to build in this folder, for later runs
    #[arg(long, global = true, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub cache: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Svg,
    Dot,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Backend {
    Belief,
    Path,
    Cover,
}

impl From<Backend> for Class {
    fn from(backend: Backend) -> Self {
        match backend {
            Backend::Belief => Self::Belief,
            Backend::Path => Self::Path,
            Backend::Cover => Self::Cover,
        }
    }
}

impl QuestionOptions {
    pub fn setup(&self, within: Option<u64>, puzzle: &PuzzleOptions) -> Result<Setup, Diagnostic> {
        if self.average && within.is_some() {
            return Err(usage("`--average` cannot go with `--within`")
                .note("an average is over plays of any cost, all of which must win")
                .help("for the best chance of winning within a cost, use `--chance --within`"));
        }
        let question = match (self.average, self.chance) {
            (true, _) => Question::Average,
            (_, true) => Question::Chance { within },
            _ => Question::Worst,
        };
        Ok(Setup { question, opening: self.opening.clone(), ..puzzle.setup() })
    }
}

impl Solve {
    pub fn setup(&self) -> Result<Setup, Diagnostic> {
        Ok(Setup { scrambles: self.scrambles.clone(), ..self.question.setup(self.within, &self.puzzle)? })
    }

    pub fn is_count(&self) -> bool {
        self.count || self.highest_level
    }

    pub fn is_apart(&self) -> bool {
        self.apart || self.highest_level
    }

    pub fn effort(&self) -> Effort {
        match (self.optimal, self.quick) {
            (true, _) => Effort::Optimal,
            (_, true) => Effort::Quick,
            _ => Effort::Balanced,
        }
    }
}

impl PuzzleOptions {
    pub fn setup(&self) -> Setup {
        Setup {
            sets: self.set.clone(),
            set_files: self.set_file.clone(),
            start: self.start.clone(),
            state: self.state.clone(),
            scramble: self.scramble.clone(),
            random: self.random,
            goal: self.goal.clone(),
            target: self.target.clone(),
            moves: self.moves.clone(),
            backend: self.backend.map(Class::from),
            no_symmetry: self.no_symmetry,
            ..Setup::default()
        }
    }
}

pub fn cost(text: &str) -> Result<u64, String> {
    text.parse().map_err(|_| "a cost is a whole number, and never less than 0".into())
}

/// A bare number is seconds.
fn duration(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.or_else(|| humantime::parse_duration(text).ok()).ok_or_else(|| "write a time such as 30s, 5m or 2h".into())
}

fn size(text: &str) -> Result<usize, String> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text);
    bytes.map(|bytes| bytes.try_into().unwrap_or(usize::MAX)).map_err(|_| "write a size such as 500M or 2G".into())
}
