//! The environment variables that set the test switches. An empty one is as good as none.

use super::usage;
use crate::diagnostic::Diagnostic;
use crate::limits::{Instructions, Switches};

const KERNELS: [(&str, Instructions); 3] =
    [("portable", Instructions::Portable), ("avx2", Instructions::Avx2), ("avx512", Instructions::Avx512)];
/// Each variable that forces a method, and the methods that it may name.
const METHODS: [(&str, &[&str]); 2] = [
    ("PUZC_PATH", &["group"]),
    ("PUZC_BELIEF", &["listing", "levels", "deepening", "backward", "greedy", "policy-iteration"]),
];

pub fn from_environment() -> Result<Switches, Diagnostic> {
    let mut switches = Switches::default();
    if let Some(at) = choice("PUZC_KERNEL", &KERNELS.map(|(name, _)| name))? {
        switches.instructions = KERNELS[at].1;
    }
    if let Some(value) = read("PUZC_MOST_LISTED") {
        switches.most_listed = value.parse().map_err(|_| refusal("PUZC_MOST_LISTED", &value, "a whole number"))?;
    }
    for (variable, methods) in METHODS {
        switches.forced.extend(choice(variable, methods)?.map(|at| methods[at]));
    }
    Ok(switches)
}

/// Which of the names the variable holds, if it is set.
fn choice(variable: &str, names: &[&str]) -> Result<Option<usize>, Diagnostic> {
    let Some(value) = read(variable) else { return Ok(None) };
    match names.iter().position(|name| *name == value) {
        None => Err(refusal(variable, &value, &format!("`{}`", names.join("` or `")))),
        found => Ok(found),
    }
}

fn read(variable: &str) -> Option<String> {
    let value = std::env::var_os(variable)?.to_string_lossy().trim().to_owned();
    Some(value).filter(|value| !value.is_empty())
}

fn refusal(variable: &str, value: &str, expected: &str) -> Diagnostic {
    usage(format!("the environment variable `{variable}` cannot be `{value}`"))
        .help(format!("set it to {expected}, or unset it"))
}
