//! The names that every file knows, with how each is called and what it does.

use std::ops::RangeInclusive;

const MANY: usize = usize::MAX;

macro_rules! catalogue {
    ($(#[$about:meta])* $kind:ident { $($variant:ident $usage:literal $arity:expr => $doc:literal,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $kind { $($variant,)* }

        impl $kind {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn named(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|known| known.name() == name)
            }

            pub fn name(self) -> &'static str {
                self.usage().split('(').next().unwrap_or_default()
            }

            /// How it is called: `rotate(ps, k)`.
            pub fn usage(self) -> &'static str {
                match self { $(Self::$variant => $usage,)* }
            }

            pub fn arity(self) -> RangeInclusive<usize> {
                match self { $(Self::$variant => $arity,)* }
            }

            pub fn doc(self) -> &'static str {
                match self { $(Self::$variant => $doc,)* }
            }
        }
    };
}

catalogue! {
    /// A built-in function.
    Builtin {
        All "all(xs)" 1..=1 => "Whether every item is true.",
        Any "any(xs)" 1..=1 => "Whether some item is true.",
        Count "count(xs)" 1..=1 => "How many items are true.",
        Sum "sum(xs)" 1..=1 => "The total of the items.",
        Product "product(xs)" 1..=1 => "The items multiplied together; 1 for none.",
        Min "min(xs)" 1..=MANY => "The least item, or the least of several arguments.",
        Max "max(xs)" 1..=MANY => "The greatest item, or the greatest of several arguments.",
        Abs "abs(n)" 1..=1 => "An integer without its sign.",
        Len "len(xs)" 1..=1 => "How many items, keys or letters there are.",
        Same "same(xs)" 1..=1 => "Whether all items are equal.",
        Distinct "distinct(xs)" 1..=1 => "Whether no two items are equal.",
        Unique "unique(xs)" 1..=1 => "The items without repeats, each where it first comes.",
        Sorted "sorted(xs)" 1..=1 => "The items from least to greatest.",
        Reversed "reversed(xs)" 1..=1 => "The items from last to first.",
        Rotated "rotated(xs, k)" 1..=2 => "The items, each moved k places up and around the end; k is 1 if left out.",
        Without "without(xs, ys)" 2..=2 => "The items of xs that are not in ys.",
        IndexOf "index_of(xs, x)" 2..=2 => "Where x first comes, counting from 0.",
        Subsets "subsets(xs, k)" 1..=2 => "Every list of k of the items; without k, of any number of them.",
        Tuples "tuples(xs, k)" 2..=2 => "Every tuple of k items, repeats allowed.",
        Permutations "permutations(xs)" 1..=1 => "The items in every order.",
        Box "box(a, b, ...)" 1..=MANY => "The coordinates of a box with these sides.",
        Find "find(variable, v)" 2..=2 => "The index of the first place that holds v.",
        Runs "runs(xs)" 1..=1 => "The lengths of the stretches of true items, in order.",
        Connected "connected(nodes, links)" 1..=2 => "Whether the nodes form one group; without links, cells that share a side are linked.",
        Region "region(p, nodes, links)" 2..=3 => "The nodes that p reaches; without links, cells that share a side are linked.",
        IsLoop "is_loop(links)" 1..=1 => "Whether the links form one closed loop, which visits no node twice.",
        Initial "initial(ps)" 1..=1 => "The values that these places were declared with.",
        Cells "cells(picture, letters)" 1..=2 => "The cells of a picture; with letters, just the cells that show those.",
        Chart "chart(picture, letters)" 1..=2 => "A map from each cell of a picture to its letter, those letters included.",
        Polyominoes "polyominoes(n)" 1..=1 => "The shapes of n squares.",
        Polycubes "polycubes(n)" 1..=1 => "The shapes of n cubes. A shape and its mirror image are two.",
        Polyhexes "polyhexes(n)" 1..=1 => "The shapes of n hexagons.",
        Polyiamonds "polyiamonds(n)" 1..=1 => "The shapes of n triangles.",
        Text "text(x)" 1..=1 => "A value as it is written in a file; a string as it is.",
        Number "number(s)" 1..=1 => "The integer that a string of digits spells.",
        Lines "lines(s)" 1..=1 => "The lines of a string.",
        Unlines "unlines(xs)" 1..=1 => "One string, with these as its lines.",
        Split "split(s, mark)" 1..=2 => "The words of a string; with a mark, the parts between the marks.",
        Read "read(path)" 1..=1 => "The text of a file, found from this file's folder.",
    }
}

catalogue! {
    /// A built-in statement.
    Action {
        Swap "swap(a, b)" 2..=2 => "Exchanges the contents of two places, or of two lists of places.",
        Rotate "rotate(ps, k)" 1..=2 => "Moves each content k places up and around the end; k is 1 if left out.",
        Reverse "reverse(ps)" 1..=1 => "Reverses the contents of these places.",
        Flip "flip(ps, ...)" 1..=MANY => "Toggles places that have two values.",
        Relabel "relabel(ps, cycle)" 2..=2 => "In these places each value becomes the next in the cycle, or as a map says.",
        Take "take(ps, ...)" 1..=MANY => "Each place must be able to step to the next value of its domain, and does.",
        Agree "agree(p, v)" 2..=2 => "The place must hold the first value of its domain or v; it then holds v.",
    }
}

/// The words that options take, as enums.
pub const WORDS: &[(&str, &[&str])] = &[
    ("grid", &["square", "cubic", "hex", "triangle", "spheres"]),
    ("turn", &["fixed", "rotate", "reflect"]),
    ("copies", &["any"]),
    ("at", &["ring", "oval"]),
];
