//! `puzc play`

use std::io::{self, IsTerminal};
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, ValueHint};

use super::arguments::{PuzzleOptions, QuestionOptions, cost};
use super::console::has_colour;
use super::{Console, Format, Status, usage};
use crate::diagnostic::Failure;
use crate::driver::{self, Cases};
use crate::limits::Limits;
use crate::play::{Allowance, Game, terminal, web};

#[derive(Args)]
pub struct Play {
    /// The puzzle
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// Serve the game as a page on this machine, and reload it whenever the file is saved
    #[arg(long)]
    web: bool,
    /// The port to serve on [default: any that is free]
    #[arg(long, requires = "web", value_name = "N")]
    port: Option<u16>,
    /// Let puzc play a game with secrets, while you report what happens
    #[arg(long)]
    coach: bool,
    /// With --chance: the most that the game may cost
    #[arg(long, requires = "chance", value_name = "COST", allow_negative_numbers = true, value_parser = cost)]
    within: Option<u64>,
    #[command(flatten)]
    question: QuestionOptions,
    #[command(flatten)]
    puzzle: PuzzleOptions,
    /// The time limit, which holds for each hint and not for the game.
    #[arg(skip)]
    pub time: Option<Duration>,
}

pub fn run(arguments: &Play, console: &Console, limits: &Limits) -> Result<Status, Failure> {
    if arguments.file == Path::new("-") {
        return Err(usage("`play` needs the puzzle in a file").help("standard input is for your moves").into());
    }
    if console.format != Format::Text {
        return Err(usage("`play` prints only text").help("leave out `--format`").into());
    }
    let allowance = Allowance::new(limits, arguments.time);
    let project = driver::load(&console.sources, &arguments.file)?;
    let setup = arguments.question.setup(arguments.within, &arguments.puzzle)?;
    let ended = if arguments.web {
        let port = arguments.port.unwrap_or(0);
        let cannot = |error: io::Error| usage(format!("cannot serve on port {port}: {}", error.kind()));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(cannot)?;
        let site = web::Site::new(arguments.file.clone(), setup, arguments.coach, limits);
        eprint!("{}", site.session.diagnostics());
        console.print(&format!("Play at http://{}/ (Ctrl-C stops)\n", listener.local_addr().map_err(cannot)?));
        web::serve(listener, site, allowance, &limits.interrupted)
    } else {
        let puzzle = Cases::new(project, &setup, limits)?.only()?;
        console.report(puzzle.warnings.iter().cloned());
        let mut game = Game::new(puzzle, arguments.coach, &[], limits)?;
        let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
        if is_dumb || !io::stdin().is_terminal() || !io::stdout().is_terminal() {
            terminal::transcribe(&mut game, allowance, io::stdin().lock(), &|text| console.print_styled(text))?;
            return Ok(Status::Success);
        }
        let ended = terminal::interact(&mut game, allowance, has_colour(&io::stdout()), &limits.interrupted);
        console
            .print_text(&game.story().into_iter().chain([game.status()]).map(|line| line + "\n").collect::<String>());
        ended
    };
    match ended {
        Ok(()) => Ok(Status::Success),
        Err(error) if error.kind() == io::ErrorKind::Interrupted => Ok(Status::Interrupted),
        Err(error) => Err(usage(format!("cannot go on playing: {error}")).into()),
    }
}
