//! Random small puzzles, as source text.

use fastrand::Rng;
use itertools::Itertools;

/// Bodies of moves. `P`, `Q` and `R` are different places, and `U` and `V` different values.
const BLIND_MOVES: &[&str] = &[
    "swap(P, Q)",
    "rotate([P, Q, R])",
    "rotate([P, Q, R]); flip(side)",
    "if side { swap(P, Q) } else { rotate([P, R, Q]) }; flip(side)",
    "require P != Q; swap(P, R)",
    "require P == U; swap(P, Q)",
    "require P == U and Q == V; P = V; R = U",
    "require P != U and Q != P and Q != U; P = U",
    "require P == Q; R = V",
    "require P != V; Q = P",
    "relabel([P, Q], [U, V])",
    "relabel([P], [U, V]); swap(P, Q)",
    "if P == U { swap(Q, R) } else { Q = V }",
    "require count(y == U for y in x) == 2; P = V",
    "choose y in [U, V] where y != Q; P = y",
    "require P == U and Q == U and R == V and side; win",
];
/// These see the order of the places or of the values.
const SIGHTED_MOVES: &[&str] = &[
    "P = (P + 1) % d; Q = (Q + d - 1) % d; rotate([P, Q, R])",
    "require P < Q; swap(P, Q)",
    "require U in x; let at = find(x, U); swap(x[at], x[(at + 1) % n])",
    "swap(x[P % n], x[(P + 1) % n])",
    "let poured = min(P, d - 1 - Q); P -= poured; Q += poured",
    "P = (P + Q + R) % d",
    "require P != 0; P = P / 2; flip(side)",
];
const CONDITIONS: &[&str] = &[
    "P == U and Q == V and R == V",
    "P == U and Q == U and R == V and not side",
    "P == Q and Q == R and side",
    "all(y == U for y in x)",
    "P == V and count(y == U for y in x) == n - 1",
    "P == U and Q == V and P != R and side",
];

/// A puzzle with guards, costs, choices and one-way moves. Its moves and goal are closed under the symmetries it has.
pub fn general(rng: &mut Rng) -> String {
    let (places, values) = rng.choice([(3, 3), (4, 2), (4, 3), (4, 3), (5, 2), (6, 2)]).unwrap();
    let rotates = rng.bool();
    let mirrors = rng.u8(..3) == 0;
    let (renamings, renaming_claim) = match rng.u8(..5) {
        0 => ("permutations(0..<d)", "symmetry rename(v in 0..<d - 1) { relabel(x, [v, v + 1]) }"),
        1 => ("[rotated(0..<d, k) for k in 0..<d]", "symmetry rename { relabel(x, 0..<d) }"),
        2 => ("[[0, 1] ++ (2..<d), [1, 0] ++ (2..<d)]", "symmetry rename { relabel(x, [0, 1]) }"),
        _ => ("[0..<d]", ""),
    };
    let ranges = [
        format!("i in {}", if rotates { "0..<n" } else { "[0]" }),
        format!("s in {}", if mirrors { "[1, -1]" } else { "[1]" }),
        format!("c in {renamings}"),
    ];
    let is_symmetric = rotates || mirrors || !renaming_claim.is_empty();
    let fill = |rng: &mut Rng, templates: &[&str]| {
        let [offsets, names] = [places, values].map(|count| shuffled(rng, count));
        let text = rng.choice(templates).expect("there are templates").to_string();
        let text = ["P", "Q", "R"]
            .iter()
            .zip(offsets)
            .fold(text, |text, (name, offset)| text.replace(name, &format!("x[(i + s * {offset}) % n]")));
        text.replace('U', &format!("c[{}]", names[0])).replace('V', &format!("c[{}]", names[1]))
    };
    let start = (0..places).map(|_| rng.usize(..values)).collect_vec();
    let mut lines = vec![
        format!("const n = {places}\nconst d = {values}"),
        format!("state x[0..<n]: 0..<d = {start:?}\nstate side: bool = false\n{renaming_claim}"),
    ];
    lines.extend(rotates.then(|| "symmetry turn { rotate(x) }".to_owned()));
    lines.extend(mirrors.then(|| "symmetry mirror { reverse(x[1..<n]) }".to_owned()));
    let costs: &[u8] = rng.choice([&[1][..], &[1], &[1, 2, 5], &[0, 1, 3]]).expect("there are costs");
    for number in 0..if is_symmetric { rng.usize(1..=3) } else { rng.usize(3..=7) } {
        let templates = if !is_symmetric && rng.bool() { SIGHTED_MOVES } else { BLIND_MOVES };
        let body = fill(rng, templates);
        let cost = costs[rng.usize(..costs.len())];
        lines.push(format!("move m{number}({}) with cost = {cost} {{ {body} }}", ranges.join(", ")));
    }
    let anywhere = |rng: &mut Rng| format!("any({} for {})", fill(rng, CONDITIONS), ranges.join(" for "));
    if rng.u8(..4) == 0 {
        lines.push(format!("never side and {}", anywhere(rng)));
    }
    lines.push(match is_symmetric || rng.bool() {
        true => format!("goal {}", anywhere(rng)),
        false => format!("goal x == {:?}", shuffled(rng, places).iter().map(|&place| start[place]).collect_vec()),
    });
    lines.join("\n")
}

/// Eight cells on a ring with some chords, written with or without a place that says where the gap is.
pub fn sliding(rng: &mut Rng) -> String {
    let chords = (0..rng.usize(1..=2)).map(|_| rng.usize(..8)).collect_vec();
    let chords = chords.into_iter().map(|from| (from, (from + rng.choice([2, 3, 3, 4]).unwrap_or(3)) % 8));
    let edges = (0..8).map(|cell| (cell, (cell + 1) % 8)).chain(chords).flat_map(|(a, b)| [(a, b), (b, a)]);
    let edges = edges.unique().collect_vec();
    let start = shuffled(rng, 8);
    let gap = start.iter().position(|&tile| tile == 3).unwrap_or(0);
    let moves = match rng.u8(..3) {
        0 => "move slide((a, b) in edges) { require tile[a] == 3; swap(tile[a], tile[b]) }".to_owned(),
        1 => "move slide(b in 0..<8) { let a = find(tile, 3); require (a, b) in edges; swap(tile[a], tile[b]) }"
            .to_owned(),
        _ => format!(
            "state gap: 0..<8 = {gap}\n\
             move slide(b in 0..<8) with cost = 2 {{ require (gap, b) in edges; swap(tile[gap], tile[b]); gap = b }}"
        ),
    };
    format!("const edges = {edges:?}\nstate tile[0..<8]: 0..<8 = {start:?}\n{moves}\ngoal tile == 0..<8")
}

fn shuffled(rng: &mut Rng, count: usize) -> Vec<usize> {
    let mut items = (0..count).collect_vec();
    rng.shuffle(&mut items);
    items
}

/// A ring of dials, where a press turns a dial and the next, by one step or by two.
pub fn dials(rng: &mut Rng) -> String {
    let dials = rng.usize(3..=4);
    let size = rng.usize(2..=4);
    let is_uniform = rng.bool();
    let first = rng.usize(..size);
    let start = (0..dials).map(|_| if is_uniform { first } else { rng.usize(..size) }).collect_vec();
    let (single_cost, double_cost) = [(1, 1), (1, 2), (2, 3)][rng.usize(..3)];
    let goal = ["all(x == 0 for x in dial)", "count(x != 0 for x in dial) <= 1", "same(dial)"][rng.usize(..3)];
    format!(
        "state dial[0..<{dials}]: 0..<{size} = {start:?}
        def turn(i, by) {{ for j in [i, (i + 1) % {dials}] {{ dial[j] = (dial[j] + by) % {size} }} }}
        move single(i in 0..<{dials}) with cost = {single_cost} {{ turn(i, 1) }}
        move double(i in 0..<{dials}) with cost = {double_cost} {{ turn(i, 2) }}
        symmetry spin {{ rotate(dial) }}
        goal {goal}"
    )
}

/// Things that travel, in several genres and encodings, with costs, bans and loose goals.
pub fn travelling(rng: &mut Rng) -> String {
    let cost = rng.usize(1..=3);
    match rng.u8(..8) {
        0 | 1 => tiles(rng, cost),
        7 => errands(rng, cost),
        2 => {
            let size = rng.usize(6..=7);
            let stack =
                shuffled(rng, size).into_iter().map(|pancake| pancake.min(size - rng.usize(1..=2))).collect_vec();
            let goal =
                ["stack == sorted(initial(stack))", "all(stack[i] <= stack[i + 1] for i in 0..<n - 1)"][rng.usize(..2)];
            format!(
                "const n = {size}\nstate stack[0..<n]: 0..<n = {stack:?}
                move flip(k in 2..=n) with cost = 1 + k % {cost} {{ reverse(stack[0..<k]) }}
                goal {goal}"
            )
        }
        3 => {
            let cells = shuffled(rng, 16).into_iter().map(|cell| (cell / 4, cell % 4)).collect_vec();
            format!(
                "use \"std/grid\"\nconst floor = without(box(4, 4), {:?})
                state keeper: floor = {:?}
                state crate[p in floor]: bool = p in {:?}
                def free(p) = p in floor and not crate[p]
                move walk(d in orthogonal) with cost = {} {{ require free(keeper + d); keeper += d }}
                move push(d in orthogonal) {{
                    require keeper + d in floor and crate[keeper + d] and free(keeper + 2 * d)
                    swap(crate[keeper + d], crate[keeper + 2 * d])
                    keeper += d
                }}
                goal all(crate[{:?}])",
                cells.iter().filter(|cell| cell.0 == 0).take(1).collect_vec(),
                (3, rng.usize(..4)),
                [(1, 1), (2, 1), (2, 2)],
                cost - 1,
                &cells.iter().filter(|cell| cell.0 > 0).collect_vec()[..rng.usize(1..=3)],
            )
        }
        4 => format!(
            "use \"std/grid\"\nconst floor = without(box(4, 4), [(1, {})])
            state robot[0..<3]: floor = [(0, 0), (3, {}), (2, 3)]
            move slide(r in 0..<3, d in orthogonal) with cost = 1 + r % {cost} {{
                for i in 0..<3 {{ if robot[r] + d in floor and robot[r] + d not in robot {{ robot[r] += d }} }}
            }}
            goal {}",
            rng.usize(..4),
            rng.usize(..4),
            ["robot[0] == (2, 1)", "robot[0] == (2, 2) and robot[1] == (0, 3)", "(2, 1) in robot"][rng.usize(..3)],
        ),
        5 => format!(
            "state lift: 1..=3 = 1\nstate at[0..<5]: 1..=3 = {:?}
            move ride(d in [-1, 1], load in subsets(0..<5, 1) ++ subsets(0..<5, {})) with cost = {cost} {{
                require lift + d in 1..=3 and all(at[i] == lift for i in load)
                lift += d
                at[load] = lift
            }}
            goal all(x == 3 for x in at)",
            [1, 1, rng.usize(1..=3), rng.usize(1..=3), 2],
            rng.usize(2..=3),
        ),
        _ => format!(
            "use \"std/grid\"\nconst holes = box(3, 4)\nstate peg[p in holes]: bool = p != holes[{}]
            move jump(p in holes, d in orthogonal) where p + 2 * d in holes with cost = {cost} {{
                require peg[p] and peg[p + d] and not peg[p + 2 * d]
                flip(peg[p], peg[p + d], peg[p + 2 * d])
            }}
            goal count(peg) == 1{}",
            rng.usize(..12),
            ["", " and peg[0, 0]", " and peg[1, 3]"][rng.usize(..3)],
        ),
    }
}

/// One in four has the 181,440 states of the 8-puzzle.
fn tiles(rng: &mut Rng, cost: usize) -> String {
    let (rows, columns) = rng.choice([(2, 3), (2, 3), (2, 4), (3, 3)]).expect("there are sizes");
    let cells = rows * columns;
    let edges = (0..cells).cartesian_product(0..cells).filter(|&(a, b): &(usize, usize)| {
        (a / columns).abs_diff(b / columns) + (a % columns).abs_diff(b % columns) == 1
    });
    let loose = rng.usize(..3);
    let common =
        format!("const n = {cells}\nconst edges = {:?}\nconst start = {:?}", edges.collect_vec(), shuffled(rng, cells));
    let cost = format!("with cost = if abs(a - b) == 1 {{ 1 }} else {{ {cost} }}");
    let rules = match rng.u8(..3) {
        0 => format!(
            "move slide((a, b) in edges) where a < b {cost} {{ require x[a] == 0 or x[b] == 0; swap(x[a], x[b]) }}"
        ),
        1 => format!("move slide((a, b) in edges) {cost} {{ require find(x, 0) == a; swap(x[a], x[b]) }}"),
        // Here each tile has a place that says where it is.
        _ => "move slide(t in 1..<n) { require (x[0], x[t]) in edges; swap(x[0], x[t]) }".to_owned(),
    };
    let ban = if rng.u8(..3) == 0 { "never x[1] == start[2] and x[0] != start[0]" } else { "" };
    format!("{common}\nstate x[0..<n]: 0..<n = start\n{rules}\n{ban}\ngoal all(x[i] == i for i in 0..<n - {loose})")
}

/// Jobs that need some others done, and may undo one. The last ends the game.
fn errands(rng: &mut Rng, cost: usize) -> String {
    let job = |job: usize| {
        let needs = (0..rng.usize(..=job.min(2))).map(|_| format!("done[{}]", rng.usize(..job))).collect_vec();
        let needs = if needs.is_empty() { "true".to_owned() } else { needs.join([" and ", " or "][rng.usize(..2)]) };
        let undoing = if rng.bool() { format!("done[{}] = false", rng.usize(..7)) } else { String::new() };
        format!("move job{job} with cost = {} {{ require {needs}\n{undoing}\ndone[{job}] = true }}", rng.usize(..=cost))
    };
    let jobs = (0..7).map(job).join("\n");
    format!("state done[0..<7]: bool = false\n{jobs}\nmove finish {{ require all(done[3..<7]); win }}")
}
