//! The stable code of each kind of diagnostic. A number is never reused or changed.

use super::Severity;

macro_rules! codes {
    ($($name:ident = $text:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Code { $($name,)* }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$name,)*];

            pub fn as_str(self) -> &'static str {
                match self { $(Code::$name => $text,)* }
            }
        }
    };
}

codes! {
    // Text and syntax.
    Syntax = "E0101",
    Unreadable = "E0102",
    Unbalanced = "E0103",
    ForeignSyntax = "E0104",
    AmbiguousRange = "E0105",
    StrangeCharacter = "E0106",
    WrongString = "E0107",
    WrongNumber = "E0108",

    // Names and declarations.
    UnknownName = "E0201",
    DeclaredTwice = "E0202",
    Recursion = "E0203",
    Misplaced = "E0204",
    WrongArguments = "E0205",
    WrongOption = "E0206",
    NoGoal = "E0207",
    ReadsState = "E0208",
    WrongParameter = "E0209",

    // Values.
    WrongKind = "E0301",
    Arithmetic = "E0302",
    OutOfRange = "E0303",
    OutsideDomain = "E0304",
    WrongLength = "E0305",
    NotAPlace = "E0306",
    ListedTwice = "E0307",
    WrongValue = "E0308",

    // Moves, starts and boards.
    UnknownMove = "E0401",
    NoInverse = "E0402",
    WrongStart = "E0403",
    NothingToPick = "E0404",
    WrongPicture = "E0405",
    Contradiction = "E0406",

    // Symmetry.
    FalseSymmetry = "E0501",

    // Limits.
    PastLimit = "E0601",

    // The command line and solutions.
    Usage = "E0701",
    WrongSolution = "E0702",

    // Other tools' formats.
    ForeignFile = "E0801",

    // Checkpoints and shards.
    WrongCheckpoint = "E0901",
    WrongShards = "E0902",

    // Faults in puzc itself.
    Internal = "E0999",

    // Warnings.
    WrongVolume = "W0001",
    NeverAllowed = "W0002",
    OrdersCounted = "W0003",
    LooseGoal = "W0004",
    IdleMove = "W0005",
    NeverObserved = "W0006",
    StartIsGoal = "W0007",
    UnprovedSymmetry = "W0008",
    BrokenShow = "W0009",
    ImportCaveat = "W0010",
    GoalNeverHolds = "W0011",
    TableNotKept = "W0012",
    NoMoves = "W0013",
}

impl Code {
    pub fn parse(text: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.as_str() == text)
    }

    pub fn severity(self) -> Severity {
        if self.as_str().starts_with('W') { Severity::Warning } else { Severity::Error }
    }
}
