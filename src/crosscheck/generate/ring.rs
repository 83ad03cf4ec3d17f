//! Programs of any statements, about a ring of cells `a`, perhaps a second ring `b`, a pointer `p` and a counter `k`.
//!
//! The rules are symmetric by construction as far as they avoid naming a cell, a direction or a colour.

use fastrand::Rng;
use itertools::Itertools;

use super::{Program, chance, one_of, options};

struct Writer<'a> {
    rng: &'a mut Rng,
    cells: usize,
    colours: Vec<&'static str>,
    has_b: bool,
    has_p: bool,
    has_k: bool,
    secrets: bool,
    /// Which symmetries the rules are to have.
    spins: bool,
    mirrors: bool,
    recolours: bool,
    may_fault: bool,
    /// The variables in scope that hold a cell, and a colour.
    cell_names: Vec<String>,
    colour_names: Vec<String>,
    direction: &'static str,
    names_used: usize,
}

pub fn program(rng: &mut Rng, secrets: bool) -> Program {
    let domains: [&[&str]; 5] =
        [&["false", "true"], &["@red", "@blue"], &["0", "1", "2"], &["-1", "1"], &["5", "2", "3"]];
    let colours = one_of(rng, &domains).to_vec();
    let cells = rng.usize(2..=if secrets { 6 } else { 7 } - colours.len());
    let mut room = if secrets { 50 } else { 700 } / colours.len().pow(cells as u32);
    let mut fits = |size: usize| (room >= size && chance(rng, 40)).then(|| room /= size).is_some();
    let has_p = fits(cells);
    let has_k = fits(3);
    let has_b = fits(1 << cells);
    let spins = chance(rng, 55);
    let mirrors = chance(rng, 40);
    let recolours = chance(rng, 30);
    let may_fault = chance(rng, 6);
    let cell_names = Vec::new();
    let colour_names = Vec::new();
    Writer {
        rng,
        cells,
        colours,
        has_b,
        has_p,
        has_k,
        secrets,
        spins,
        mirrors,
        recolours,
        may_fault,
        cell_names,
        colour_names,
        direction: "1",
        names_used: 0,
    }
    .program()
}

impl Writer<'_> {
    fn program(mut self) -> Program {
        let mut program = Program::default();
        self.state(&mut program);
        self.claims(&mut program);
        let weighted = chance(self.rng, 35);
        let leading = self.secrets && self.spins && chance(self.rng, 30);
        for number in 0..self.rng.usize(1..=3) {
            let mut parameters = Vec::new();
            if self.spins || self.mirrors || chance(self.rng, 60) {
                parameters.push("i in 0..<@n");
                self.cell_names.push("i".into());
            }
            if self.mirrors {
                parameters.push("d in [1, -1]");
                self.direction = "d";
            }
            if chance(self.rng, if self.recolours { 50 } else { 15 }) {
                parameters.push("c in @colours");
                self.colour_names.push("c".into());
            }
            let parameters = if parameters.is_empty() { String::new() } else { format!("({})", parameters.join(", ")) };
            let options = options(self.rng, weighted, "");
            let body = self.block(2);
            let lead = if leading { "secret @spin; " } else { "" };
            program.add(format!("move @m{number}x{parameters}{options} {{ {lead}{body} }}"));
            (self.cell_names, self.colour_names, self.direction) = (Vec::new(), Vec::new(), "1");
        }
        if chance(self.rng, 15) {
            program.add(format!("never {} and {}", self.whole_condition(), self.whole_condition()));
        }
        let goal = match self.rng.u32(..if self.secrets { 10 } else { 6 }) {
            0..3 => self.whole_condition(),
            3..6 => format!("{} and {}", self.whole_condition(), self.whole_condition()),
            6 | 7 => format!("certain {}", self.whole_condition()),
            8 => format!("known {}", self.whole_condition()),
            _ => "known @a".into(),
        };
        program.add(format!("goal {goal}"));
        program
    }

    fn state(&mut self, program: &mut Program) {
        program.add(format!("const @n = {}", self.cells));
        if self.colours[0] == "@red" {
            program.add("enum @Paint { @red, @blue }");
        }
        program.add(format!("const @colours = [{}]", self.colours.join(", ")));
        let hidden = self.secrets && chance(self.rng, 85);
        let period = one_of(self.rng, &[1, 2, self.cells, self.cells]);
        let pattern = (0..period).map(|_| one_of(self.rng, &self.colours)).collect_vec();
        let initial = format!("[{}]", pattern.iter().cycle().take(self.cells).join(", "));
        program.add(format!("state @a[0..<@n]: @colours = {}", if hidden { "secret" } else { &initial }));
        for (present, declaration) in [
            (self.has_b, "state @b[0..<@n]: bool = false"),
            (self.has_p, if hidden && self.rng.bool() { "state @p: 0..<@n = secret" } else { "state @p: 0..<@n = 0" }),
            (self.has_k, "state @k: 0..=2 = 0"),
        ] {
            program.declarations.extend(present.then(|| declaration.to_owned()));
        }
        if hidden && chance(self.rng, 25) {
            program.add(format!("start {{ {} {} }}", one_of(self.rng, &["assume", "observe"]), self.whole_condition()));
        }
    }

    fn claims(&mut self, program: &mut Program) {
        let block = |verb: &str, pointer: &str| {
            let parts =
                [(true, format!("{verb}(@a)")), (self.has_b, format!("{verb}(@b)")), (self.has_p, pointer.into())];
            parts.into_iter().filter(|part| part.0).map(|part| part.1).join("; ")
        };
        for (holds, claim) in [
            (self.spins, format!("symmetry @spin {{ {} }}", block("rotate", "@p = (@p + 1) % @n"))),
            (self.mirrors, format!("symmetry @mirror {{ {} }}", block("reverse", "@p = @n - 1 - @p"))),
            (self.recolours, "symmetry @repaint(x in 1..<len(@colours)) { relabel(@a, @colours[[x - 1, x]]) }".into()),
        ] {
            if holds {
                program.add(claim);
            } else if chance(self.rng, 12) {
                program.guesses.push(claim);
            }
        }
        let odd = [
            "swap(@a[0], @a[1])",
            "if @a[0] == @a[1] { relabel(@a[0..<2], @colours) }",
            "if same(@a) { relabel(@a, @colours) }",
            "if not same(@a) { reverse(@a) }",
            "@a[0] = @a[1]",
            "require @a[0] == @a[1]; swap(@a[0], @a[1])",
        ];
        // A guess reaches new states, but the true claims hold in all.
        if chance(self.rng, 12) {
            program.guesses.push(format!("symmetry @odd {{ {} }}", one_of(self.rng, &odd)));
        }
    }

    fn block(&mut self, depth: u32) -> String {
        let scope = (self.cell_names.len(), self.colour_names.len());
        let statements = (0..self.rng.usize(1..=3)).map(|_| self.statement(depth)).join("; ");
        self.cell_names.truncate(scope.0);
        self.colour_names.truncate(scope.1);
        statements
    }

    fn statement(&mut self, depth: u32) -> String {
        let d = self.direction;
        loop {
            break match self.rng.u32(..if self.secrets { 28 } else { 21 }) {
                0 | 1 => format!("{} = {}", self.place(), self.colour()),
                2 | 3 => format!("swap({}, {})", self.place(), self.place()),
                4..7 if self.colours.len() == 2 => format!("flip({})", self.place()),
                4..7 if !self.recolours => format!("relabel({}, @colours)", self.place()),
                7 => format!("rotate(@a, {d})"),
                8 | 9 => format!("require {}", self.condition(1)),
                10 if depth > 0 => format!("if {} {{ {} }}", self.condition(1), self.block(depth - 1)),
                11 if depth > 0 => {
                    format!("if {} {{ {} }} else {{ {} }}", self.condition(1), self.block(depth - 1), self.block(0))
                }
                12 if self.has_b => format!("{}(@b[{}])", one_of(self.rng, &["flip", "flip", "take"]), self.cell()),
                13 | 14 if self.has_p => format!("@p = {}", self.cell()),
                15 if self.has_k => {
                    let safe = ["@k = (@k + 1) % 3", "require @k < 2; @k += 1", "@k = max(@k - 1, 0)", "take(@k)"];
                    (if self.may_fault { "@k += 1" } else { one_of(self.rng, &safe) }).into()
                }
                16 if depth > 0 => self.pick("choose"),
                17 if chance(self.rng, 40) => format!("if {} and {} {{ win }}", self.condition(0), self.condition(0)),
                18 => {
                    let name = self.fresh_name();
                    let value = self.colour();
                    self.colour_names.push(name.clone());
                    format!("let {name} = {value}")
                }
                19 if depth > 0 && chance(self.rng, 30) => {
                    let name = self.fresh_name();
                    let colour = self.colour();
                    format!("@a[[{name} for {name} in 0..<@n if @a[{name}] != {}]] = {colour}", self.colour())
                }
                20 if self.may_fault && !self.spins && !self.mirrors => {
                    format!("@a[find(@a, {})] = {}", self.colour(), self.colour())
                }
                21 | 22 => format!("observe {}", self.condition(1)),
                // A colour that is renamed must not be mistaken for a count or a truth, which are not.
                23 if self.recolours => format!("observe [{}]", self.place()),
                27 if self.recolours => format!("observe [{}], [{}]", self.place(), self.place()),
                23 => format!("observe {}", self.place()),
                24 => format!("observe count(x == {} for x in @a)", self.colour()),
                25 if depth > 0 => self.pick("secret"),
                26 if self.spins => "secret @spin".into(),
                27 => format!("observe {}, {}", self.place(), self.place()),
                _ => continue,
            };
        }
    }

    fn pick(&mut self, keyword: &str) -> String {
        let name = self.fresh_name();
        let is_colour = self.rng.bool();
        if is_colour { &mut self.colour_names } else { &mut self.cell_names }.push(name.clone());
        let filter = match self.rng.u32(..4) {
            0 if keyword == "choose" || self.may_fault => format!(" where {}", self.condition(0)),
            1 => format!(" where {name} != {}", if is_colour { self.place() } else { self.anchor(1) }),
            _ => String::new(),
        };
        let items = if is_colour { "@colours" } else { "0..<@n" };
        // An item that comes twice is twice as likely.
        let is_loaded = keyword == "secret" && !self.spins && !self.mirrors && !is_colour && self.rng.bool();
        format!("{keyword} {name} in ({items}){}{filter}", if is_loaded { " ++ [0]" } else { "" })
    }

    fn fresh_name(&mut self) -> String {
        self.names_used += 1;
        format!("v{}", self.names_used)
    }

    /// A cell that is named by a variable, but not by the latest `skipped` of them.
    fn anchor(&mut self, skipped: usize) -> String {
        let mut anchors = self.cell_names[..self.cell_names.len() - skipped].to_vec();
        anchors.extend(self.has_p.then(|| "@p".to_owned()));
        if !self.spins && !self.mirrors {
            anchors.push(self.rng.usize(..self.cells).to_string());
        }
        one_of(self.rng, &anchors)
    }

    fn cell(&mut self) -> String {
        let anchor = self.anchor(0);
        let d = self.direction;
        match self.rng.u32(..5) {
            0 | 1 => anchor,
            2 => format!("({anchor} + {d}) % @n"),
            3 => format!("({anchor} - {d}) % @n"),
            _ if self.spins => format!("({anchor} + 2 * {d}) % @n"),
            _ if self.may_fault && anchor == "@p" => format!("@p + {d}"),
            _ => format!("max(0, min({anchor} + {d}, @n - 1))"),
        }
    }

    fn place(&mut self) -> String {
        format!("@a[{}]", self.cell())
    }

    fn colour(&mut self) -> String {
        let mut colours = self.colour_names.clone();
        if !self.recolours {
            colours.extend(self.colours.iter().map(|&colour| colour.to_owned()));
        }
        colours.push(self.place());
        one_of(self.rng, &colours)
    }

    fn condition(&mut self, depth: u32) -> String {
        let equality = one_of(self.rng, &["==", "!="]);
        loop {
            break match self.rng.u32(..11) {
                0..3 => format!("{} {equality} {}", self.place(), self.colour()),
                3 if depth > 0 => {
                    format!(
                        "({} {} {})",
                        self.condition(0),
                        one_of(self.rng, &["and", "or"]),
                        self.condition(depth - 1)
                    )
                }
                4 if self.has_b => format!("{}@b[{}]", one_of(self.rng, &["", "not "]), self.cell()),
                5 if self.has_p => format!("@p {equality} {}", self.cell()),
                6 if self.has_k => format!("@k {} {}", one_of(self.rng, &["<", "==", ">="]), self.rng.u32(1..=2)),
                7 if !self.recolours && self.colours[0] != "false" => format!("{} < {}", self.place(), self.colour()),
                8 => format!("{} in [{}, {}]", self.colour(), self.place(), self.place()),
                9 => format!("count(x == {} for x in @a) >= 2", self.colour()),
                10 if chance(self.rng, 30) => self.whole_condition(),
                _ => continue,
            };
        }
    }

    /// A condition with no free variable.
    fn whole_condition(&mut self) -> String {
        let colour = one_of(self.rng, &self.colours);
        loop {
            break match self.rng.u32(..11) {
                0 => "same(@a)".into(),
                1 if !self.recolours => format!("all(x == {colour} for x in @a)"),
                2 if !self.recolours => {
                    format!("count(x == {colour} for x in @a) == {}", self.rng.usize(..=self.cells))
                }
                3 => format!("count(@a[j] != @a[(j + 1) % @n] for j in 0..<@n) >= {}", self.rng.usize(2..=self.cells)),
                4 if self.has_b => one_of(self.rng, &["all(@b)", "count(@b) == 1", "count(@b) == 2"]).into(),
                5 if self.has_k => format!("@k == {}", self.rng.u32(..=2)),
                6 if self.has_p => "count(x == @a[@p] for x in @a) == 1".into(),
                7..10 if !self.spins && !self.mirrors && !self.recolours => {
                    format!("@a == [{}]", (0..self.cells).map(|_| one_of(self.rng, &self.colours)).join(", "))
                }
                10 if !self.spins => one_of(self.rng, &["@a == reversed(@a)", "@a[0] != @a[@n - 1]"]).into(),
                _ => continue,
            };
        }
    }
}
