//! The benchmark: `cargo bench`, or `cargo bench -- NAME...` for the backends or cases whose names have these words.
//!
//! Each case runs the `puzc` program from cold on one thread, checks its answer, and then runs a peer on the same
//! problem. Times are CPU seconds, the best of a few runs. Only the ratios carry over to another machine.

mod belief;
mod cover;
mod logic;
mod path;
mod permutation;

use std::process::{Command, ExitCode, Stdio};

use serde_json::Value;

const MOST_RUNS: usize = 3;
/// No further run begins once this many seconds are spent.
const ENOUGH_SECONDS: f64 = 5.0;

pub struct Case {
    name: &'static str,
    arguments: Vec<String>,
    answers: Vec<Value>,
    peer: Option<Peer>,
}

struct Peer {
    name: &'static str,
    run: Box<dyn Fn() -> Result<(), Fault>>,
}

pub enum Fault {
    NotInstalled,
    Wrong(String),
}

impl Case {
    /// `answer` is an object with the fields that puzc's JSON must have, or a list with one for each line of it.
    pub fn new(name: &'static str, arguments: &[&str], answer: Value) -> Self {
        let answers = if let Value::Array(answers) = answer { answers } else { vec![answer] };
        Self { name, arguments: arguments.iter().map(|&word| word.into()).collect(), answers, peer: None }
    }

    /// The peer may work in this process, or start another and wait for it. It checks its own answer.
    pub fn against(self, name: &'static str, run: impl Fn() -> Result<(), Fault> + 'static) -> Self {
        Self { peer: Some(Peer { name, run: Box::new(run) }), ..self }
    }

    fn run(&self) -> Result<(), Fault> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_puzc"));
        let output = output_of(command.args(&self.arguments).args(["--format", "json", "--threads", "1"]))?;
        let lines: Vec<Value> = output.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        let agrees = |(line, answer): (&Value, &Value)| {
            answer.as_object().is_some_and(|fields| fields.iter().all(|(field, value)| line[field] == *value))
        };
        let is_right = lines.len() == self.answers.len() && lines.iter().zip(&self.answers).all(agrees);
        if is_right { Ok(()) } else { Err(Fault::Wrong(output)) }
    }
}

/// Runs a program in the root of the project.
pub fn output_of(command: &mut Command) -> Result<String, Fault> {
    match command.current_dir(env!("CARGO_MANIFEST_DIR")).stdin(Stdio::null()).output() {
        Ok(output) => Ok(String::from_utf8_lossy(&output.stdout).into()),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Err(Fault::NotInstalled),
        Err(error) => Err(Fault::Wrong(error.to_string())),
    }
}

fn main() -> ExitCode {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let mut status = ExitCode::SUCCESS;
    let mut shown = |time: &Result<f64, Fault>| match time {
        Ok(seconds) => format!("{seconds:7.2} s"),
        Err(Fault::NotInstalled) => "not installed".into(),
        Err(Fault::Wrong(answer)) => {
            status = ExitCode::FAILURE;
            format!("WRONG: {}", answer.trim())
        }
    };
    for (backend, cases) in [
        ("cover", cover::cases()),
        ("path", path::cases()),
        ("path", permutation::cases()),
        ("belief", belief::cases()),
        ("logic", logic::cases()),
    ] {
        let is_wanted = |case: &&Case| words.is_empty() || words.iter().any(|w| backend == w || case.name.contains(w));
        for case in cases.iter().filter(is_wanted) {
            let own = best_time(|| case.run());
            let mut line = format!("{backend:7}{:28}puzc {}", case.name, shown(&own));
            if let Some(peer) = &case.peer {
                let theirs = best_time(&peer.run);
                line += &format!("   {:9} {}", peer.name, shown(&theirs));
                if let (Ok(own), Ok(theirs)) = (own, theirs) {
                    line += &format!("   ratio {:.3}", own / theirs);
                }
            }
            println!("{line}");
        }
    }
    status
}

fn best_time(run: impl Fn() -> Result<(), Fault>) -> Result<f64, Fault> {
    let mut times = Vec::new();
    while times.len() < MOST_RUNS && times.iter().sum::<f64>() < ENOUGH_SECONDS {
        let before = cpu_seconds();
        run()?;
        times.push(cpu_seconds() - before);
    }
    Ok(times.into_iter().fold(f64::MAX, f64::min))
}

/// User and system time, of this process and the children that it has waited for.
fn cpu_seconds() -> f64 {
    let usage = |who| {
        // SAFETY: `rusage` is plain numbers, so zeros are a valid one, and the call writes only to it.
        let usage = unsafe {
            let mut usage = std::mem::zeroed();
            libc::getrusage(who, &mut usage);
            usage
        };
        [usage.ru_utime, usage.ru_stime].map(|time| time.tv_sec as f64 + time.tv_usec as f64 * 1e-6)
    };
    [libc::RUSAGE_SELF, libc::RUSAGE_CHILDREN].into_iter().flat_map(usage).sum()
}
