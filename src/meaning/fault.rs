//! How evaluation fails, and the limits that make it end.

use crate::diagnostic::{Code, Diagnostic, Failure, Span, grouped};
use crate::limits::{Limits, Stop};

/// Items in a list, start states, or ground moves.
pub const MOST_ITEMS: usize = 2_000_000;
/// Places, or values in a domain.
pub const MOST_PLACES: usize = 65_536;
/// Items in all the lists of a list.
const MOST_CELLS: usize = 16 * MOST_ITEMS;
/// Copying, comparing or hashing this many items costs about as much as one step of evaluation.
pub const ITEMS_PER_STEP: usize = 8;
/// So does looking at this many one by one.
pub const VISITS_PER_STEP: usize = 4;
const MOST_STEPS: u64 = 200_000_000;
const STEPS_BETWEEN_POLLS: u64 = 1 << 15;

/// The result of evaluating something.
pub type Fallible<T> = Result<T, Fault>;

#[derive(Clone, Debug)]
pub enum Fault {
    /// A mistake in the puzzle. It has no span until the innermost expression gives it one.
    Error(Box<Mistake>),
    /// The step limit, which is blamed on the declaration being worked out.
    OutOfSteps,
    Stopped(Stop),
    /// Something that this depends on is broken, and has been reported.
    Echo,
}

#[derive(Clone, Debug)]
pub struct Mistake {
    pub diagnostic: Diagnostic,
    /// The text of the first label, while that has no span.
    label: String,
    /// For an integer outside a range, the test that it failed: `<= 5`.
    pub passed_bound: Option<String>,
    pub is_overflow: bool,
}

impl Fault {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Diagnostic::new(code, message).into()
    }

    pub fn label(self, text: impl Into<String>) -> Self {
        self.edit(|mistake| mistake.label = text.into())
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        self.edit(|mistake| mistake.diagnostic.help = Some(help.into()))
    }

    pub fn note(self, note: impl Into<String>) -> Self {
        self.edit(|mistake| mistake.diagnostic.notes.push(note.into()))
    }

    /// Says where it happened, unless something further in has said so.
    pub fn at(self, span: Span) -> Self {
        self.edit(|mistake| {
            if mistake.diagnostic.labels.is_empty() {
                let text = std::mem::take(&mut mistake.label);
                mistake.diagnostic.labels.push(crate::diagnostic::Label { span, text });
            }
        })
    }

    /// Adds another place that is involved. The fault must have its own span already.
    pub fn also(self, span: Span, text: impl Into<String>) -> Self {
        self.edit(|mistake| {
            if mistake.diagnostic.labels.iter().all(|label| label.span != span) {
                mistake.diagnostic.labels.push(crate::diagnostic::Label { span, text: text.into() });
            }
        })
    }

    pub fn edit(mut self, change: impl FnOnce(&mut Mistake)) -> Self {
        if let Self::Error(mistake) = &mut self {
            change(mistake);
        }
        self
    }

    pub fn code(&self) -> Option<Code> {
        match self {
            Self::Error(mistake) => Some(mistake.diagnostic.code),
            _ => None,
        }
    }

    /// Whether it is something that only some states might meet, rather than a limit or an echo.
    pub fn is_mistake(&self) -> bool {
        self.code().is_some_and(|code| code != Code::PastLimit)
    }

    /// Whether it merely breaks a rule of a logic puzzle, if only some values of the unknowns meet it.
    pub fn breaks_a_rule(&self) -> bool {
        self.is_mistake() && !matches!(self, Self::Error(mistake) if mistake.is_overflow)
    }

    /// `declaration` is what was being worked out. An echo has no diagnostic.
    pub fn into_diagnostic(self, declaration: Span) -> Result<Option<Diagnostic>, Stop> {
        match self.at(declaration) {
            Self::Error(mistake) => Ok(Some(mistake.diagnostic)),
            Self::OutOfSteps => Ok(Some(
                Diagnostic::new(Code::PastLimit, format!("this takes more than {} steps", grouped(MOST_STEPS)))
                    .label(declaration, "the limit was reached while working this out")
                    .help("make the puzzle smaller, or name a repeated result with `const`"),
            )),
            Self::Stopped(stop) => Err(stop),
            Self::Echo => Ok(None),
        }
    }

    pub fn into_failure(self, declaration: Span) -> Failure {
        match self.into_diagnostic(declaration) {
            Ok(diagnostic) => Failure::Invalid(diagnostic.into_iter().collect()),
            Err(stop) => Failure::Stopped(stop),
        }
    }

    /// `size` is in words, because it may not fit a number.
    pub fn too_long(size: impl std::fmt::Display) -> Self {
        Self::new(Code::PastLimit, format!("this list is too long: the limit is {} items", grouped(MOST_ITEMS)))
            .label(format!("{size} items"))
    }
}

impl From<Diagnostic> for Fault {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Error(Box::new(Mistake { diagnostic, label: String::new(), passed_bound: None, is_overflow: false }))
    }
}

/// Counts evaluation steps, and polls the run's limits as it goes.
#[derive(Clone)]
pub struct Budget {
    spent: u64,
    next_poll: u64,
    limits: Limits,
    pub profile: Profile,
}

/// Which declaration has taken the most steps, sampled at each poll. A declaration is worked out in one stretch.
#[derive(Clone, Copy, Default)]
pub struct Profile {
    current: Share,
    heaviest: Share,
}

#[derive(Clone, Copy, Default)]
struct Share {
    declaration: Option<Span>,
    steps: u64,
}

impl Profile {
    pub fn begin(&mut self, declaration: Span) {
        if self.current.declaration != Some(declaration) {
            self.current = Share { declaration: Some(declaration), steps: 0 };
        }
    }

    pub fn failure(&self, stop: Stop) -> Failure {
        Failure::StoppedCompiling(stop, self.heaviest.declaration)
    }

    fn add(&mut self, steps: u64) {
        self.current.steps += steps;
        if self.current.steps > self.heaviest.steps {
            self.heaviest = self.current;
        }
    }
}

impl Budget {
    pub fn new(limits: &Limits) -> Self {
        Self { spent: 0, next_poll: STEPS_BETWEEN_POLLS, limits: limits.clone(), profile: Profile::default() }
    }

    /// Starts the count of steps again. Polling keeps its pace.
    pub fn renew(&mut self) {
        self.next_poll = self.next_poll.saturating_sub(self.spent);
        self.spent = 0;
    }

    pub fn most_listed(&self) -> u128 {
        self.limits.switches.most_listed
    }

    pub fn is_spent(&self) -> bool {
        self.spent > MOST_STEPS
    }

    /// Whether this many more steps would pass the limit.
    pub fn cannot_afford(&self, steps: u128) -> bool {
        steps.saturating_add(self.spent.into()) > MOST_STEPS.into()
    }

    #[inline]
    pub fn spend(&mut self, steps: usize) -> Fallible<()> {
        self.spent = self.spent.saturating_add(steps as u64);
        if self.spent < self.next_poll { Ok(()) } else { self.poll() }
    }

    /// Pays for a list before it is built. `width` is the size of each item.
    pub fn build(&mut self, items: u128, width: usize) -> Fallible<usize> {
        if items > MOST_ITEMS as u128 {
            return Err(if items == u128::MAX { Fault::too_long("far more") } else { Fault::too_long(grouped(items)) });
        }
        let cells = (items as usize).saturating_mul(width.max(1));
        if cells > MOST_CELLS {
            return Err(Fault::too_long(format!("{} lists of {width}", grouped(items))));
        }
        self.spend((items as usize).saturating_mul(1 + width / ITEMS_PER_STEP))?;
        Ok(items as usize)
    }

    #[cold]
    fn poll(&mut self) -> Fallible<()> {
        if self.is_spent() {
            return Err(Fault::OutOfSteps);
        }
        self.profile.add(self.spent - self.next_poll + STEPS_BETWEEN_POLLS);
        self.next_poll = self.spent + STEPS_BETWEEN_POLLS;
        self.limits.check().map_err(Fault::Stopped)
    }
}
