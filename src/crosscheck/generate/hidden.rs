//! Belief puzzles of the kinds that have methods of their own: a spinning table, and questions about a fixed secret.

use fastrand::Rng;

use super::{Program, chance, one_of, options};

/// Every move begins with a spin.
pub fn table(rng: &mut Rng) -> Program {
    let mut program = Program::default();
    let (cells, faces) = one_of(rng, &[(2, 2), (3, 2), (4, 2), (4, 2), (5, 2), (2, 3), (3, 3)]);
    program.add(format!("const @n = {cells}"));
    program.add(format!("state @cup[0..<@n]: 0..<{faces} = secret"));
    program.add(match rng.u32(..5) {
        0 => "symmetry @spin(i in 1..<@n) { swap(@cup[i - 1], @cup[i]) }",
        1 if cells == 4 => "symmetry @spin { rotate(@cup, 2) }",
        _ => "symmetry @spin { rotate(@cup) }",
    });
    let weighted = chance(rng, 20);
    let hands = rng.usize(1..cells);
    let turn = |cups: &str| format!("relabel(@cup[{cups}], 0..<{faces})");
    for number in 0..one_of(rng, &[1, 1, 2]) {
        let (parameter, body) = match rng.u32(..7) {
            0 | 1 => ("(s in subsets(0..<@n))".to_owned(), turn("s")),
            2 | 3 | 6 => (
                format!("(s in subsets(0..<@n, {hands}))"),
                format!("observe @cup[s]; choose t in subsets(s); {}", turn("t")),
            ),
            4 => (String::new(), format!("observe @cup[0] == @cup[1]; choose i in 0..<2; {}", turn("i"))),
            _ => (
                format!("(s in subsets(0..<@n, {hands}))"),
                "observe sum(@cup[s]); choose v in 0..<2; @cup[s] = v".into(),
            ),
        };
        program
            .add(format!("move @reach{number}x{parameter}{} {{ secret @spin; {body} }}", options(rng, weighted, "")));
    }
    let goals = [
        "same(@cup)",
        "same(@cup)",
        "max(@cup) == 0",
        "certain same(@cup)",
        "known sum(@cup)",
        "@cup[0] == 1 and sum(@cup) == 1",
    ];
    program.add(format!("goal {}", one_of(rng, &goals)));
    if chance(rng, 15) {
        program.add("start { assume max(@cup) == 1 and @cup[0] == 0 }");
        program.add(one_of(rng, &["never min(@cup) == 1", "never @cup[0] == 1 and sum(@cup) == @n - 1"]));
    }
    for guess in ["symmetry @mirror { reverse(@cup) }".to_owned(), format!("symmetry @invert {{ {} }}", turn("0..<@n"))]
    {
        program.guesses.extend(chance(rng, 50).then_some(guess));
    }
    program
}

/// No move changes the state.
pub fn questions(rng: &mut Rng) -> Program {
    let mut program = Program::default();
    let weighted = chance(rng, 25);
    let with = options(rng, weighted, "");
    match rng.u32(..3) {
        0 => {
            program.add(format!("const @items = 0..<{}", rng.usize(3..=5)));
            program.add("state @odd: @items = secret");
            program.add(format!("state @sign: [-1, 1] = {}", one_of(rng, &["secret", "secret", "1"])));
            program.add(match rng.u32(..3) {
                0 => format!(
                    "move @ask(s in subsets(@items)) where len(s) <= {}{with} {{ observe @odd in s }}",
                    rng.u32(1..=3)
                ),
                _ => format!(
                    "move @weigh(k in 1..={}, l in subsets(@items, k), r in subsets(without(@items, l), k)){with} {{ \
                     observe if @odd in l {{ @sign }} else if @odd in r {{ -@sign }} else {{ 0 }} }}",
                    rng.u32(1..=2)
                ),
            });
            program.add("symmetry @exchange(c in 1..<len(@items)) { relabel(@odd, [c - 1, c]) }");
            program.guesses.extend(rng.bool().then(|| "symmetry @tip { @sign = -@sign }".to_owned()));
            program.add(format!("goal known {}", one_of(rng, &["@odd", "(@odd, @sign)", "@sign"])));
        }
        1 => {
            let (pegs, colours) = one_of(rng, &[(2, 2), (2, 3), (3, 2), (2, 4), (1, 5)]);
            let near = "count(x in g for x in @code)";
            let told = one_of(rng, &["hits".to_owned(), format!("hits, {near}"), "hits > 0".into(), near.into()]);
            let wins = rng.bool();
            program.add(format!("state @code[0..<{pegs}]: 0..<{colours} = secret"));
            program.add(format!(
                "move @guess(g in tuples(0..<{colours}, {pegs})){with} {{ let hits = count(@code[i] == g[i] for i in \
                 0..<{pegs}); if {wins} and hits == {pegs} {{ win }}; observe {told} }}"
            ));
            program.add(if wins { "goal false" } else { one_of(rng, &["goal known @code", "goal known same(@code)"]) });
            program.add(format!("symmetry @recolour(c in 1..<{colours}) {{ relabel(@code, [c - 1, c]) }}"));
            program.add(format!("symmetry @reorder(i in 1..<{pegs}) {{ swap(@code[i - 1], @code[i]) }}"));
        }
        _ => {
            let size = rng.usize(3..=9);
            let cost = one_of(rng, &["1", "1", "1 + k % 2", "k % 3", "min(k, @top - k)"]);
            let tests = [
                "observe @x < k",
                "observe @x % (k + 1)",
                "observe abs(@x - k) <= 1",
                "if @x == k { win }; observe @x < k",
            ];
            program.add(format!("const @top = {size}"));
            program.add("state @x: 0..<@top = secret");
            program.add(format!("move @ask(k in 0..=@top) with cost = {cost} {{ {} }}", one_of(rng, &tests)));
            program.add(format!("goal known {}", one_of(rng, &["@x", "@x", "@x / 2", "@x % 2"])));
            program.guesses.push("symmetry @mirror { @x = @top - 1 - @x }".into());
        }
    }
    program
}
