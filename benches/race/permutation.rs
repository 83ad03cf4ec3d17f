//! Cases for permutation puzzles, beside twsearch where it is installed.

use std::fmt::Write;
use std::process::Command;

use serde_json::json;

use crate::{Case, Fault, output_of};

const CUBE: &str = "puzzles/gallery/rubiks-cube.puz";
const SCRAMBLES: [(&str, &str, u32); 2] = [
    ("cube-14", "U' F2 B' R U2 B' F2 D' L' D' B' R L' D", 14),
    ("cube-15", "B' D' B L2 F2 U2 R D2 L2 R2 D2 F2 L F' R", 15),
];

type Point = [i32; 3];

const FACES: [(&str, Point); 6] =
    [("U", [0, 1, 0]), ("R", [1, 0, 0]), ("F", [0, 0, 1]), ("D", [0, -1, 0]), ("L", [-1, 0, 0]), ("B", [0, 0, -1])];

pub fn cases() -> Vec<Case> {
    let optimal = SCRAMBLES.map(|(name, scramble, cost)| {
        let arguments = ["solve", CUBE, "--optimal", "--memory-limit", "1200M", "--scramble", scramble];
        Case::new(name, &arguments, json!({"cost": cost, "optimal": true})).against("twsearch", move || {
            twsearch(&cube_file(true), &["--scramblealg", scramble], &format!("Found 1 solution max depth {cost}"))
        })
    });
    let arguments = ["explore", "puzzles/gallery/pocket-cube.puz", "--start", "initial"];
    let layers = Case::new("pocket-cube-layers", &arguments, json!({"states": "3674160", "diameter": 11}))
        .against("twsearch", || twsearch(&cube_file(false), &["-g", "--moves", "U,R,F"], "Dist 11 cnt 2644"));
    let quick = |name, file| Case::new(name, &["solve", file, "--quick", "--random", "1"], json!({"status": "solved"}));
    let others = [
        layers,
        Case::new(
            "top-spin-12-layers",
            &["explore", "puzzles/classics/top-spin.puz", "--set", "beads=12", "--start", "initial"],
            json!({"states": "479001600"}),
        ),
        Case::new(
            "lights-out-16",
            &["solve", "puzzles/gallery/lights-out.puz", "--set", "n=16", "--optimal"],
            json!({"cost": 104, "optimal": true}),
        ),
        quick("quick-top-spin", "puzzles/classics/top-spin.puz"),
        quick("quick-barrel", "puzzles/classics/barrel.puz"),
        quick("quick-cube", CUBE),
        quick("quick-megaminx", "puzzles/gallery/megaminx.puz"),
        quick("quick-square-1", "puzzles/gallery/square-1.puz"),
        quick("quick-revenge", "puzzles/gallery/rubiks-revenge.puz"),
    ];
    optimal.into_iter().chain(others).collect()
}

fn twsearch(puzzle: &str, arguments: &[&str], expected: &str) -> Result<(), Fault> {
    let file = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("cube.tws");
    std::fs::write(&file, puzzle).map_err(|error| Fault::Wrong(error.to_string()))?;
    let output =
        output_of(Command::new("twsearch").args(["-t", "1", "--nowrite", "-M", "1024"]).args(arguments).arg(file))?;
    if output.contains(expected) { Ok(()) } else { Err(Fault::Wrong(output)) }
}

/// The cube in twsearch's format: with edges and rotations, or else just the corners.
fn cube_file(whole: bool) -> String {
    let sets = [("CORNERS", cubies(3)), ("EDGES", cubies(2))];
    let sets = &sets[..1 + usize::from(whole)];
    let mut file = String::new();
    for (name, cubies) in sets {
        _ = writeln!(file, "Set {name} {} {}", cubies.len(), cubies[0].len());
    }
    file += "Solved\nEnd\n";
    let rotations = FACES[..3].iter().filter(|_| whole).map(|face| (face, "v"));
    for (&(face, axis), suffix) in FACES.iter().map(|face| (face, "")).chain(rotations) {
        _ = writeln!(file, "Move {face}{suffix}");
        for (name, cubies) in sets {
            let (mut sources, mut twists) = (vec![String::new(); cubies.len()], Vec::new());
            for (from, cubie) in cubies.iter().enumerate() {
                let turns = !suffix.is_empty() || cubie.contains(&axis);
                let moved: Vec<Point> =
                    cubie.iter().map(|&side| if turns { clockwise(side, axis) } else { side }).collect();
                let to = cubies.iter().position(|other| moved.iter().all(|side| other.contains(side))).unwrap();
                sources[to] = (from + 1).to_string();
                twists.push(cubies[to].iter().position(|&side| side == moved[0]).unwrap().to_string());
            }
            _ = writeln!(file, "{name}\n{}\n{}", sources.join(" "), twists.join(" "));
        }
        file += "End\n";
    }
    file
}

/// Each cubie with this many stickers, as the faces that it lies on. A corner's all go the same way round.
fn cubies(stickers: usize) -> Vec<Vec<Point>> {
    let pairs =
        FACES.iter().flat_map(|a| FACES.iter().map(move |b| (a.1, b.1))).filter(|&(a, b)| cross(a, b) != [0; 3]);
    let sides = pairs.map(|(a, b)| [a, b, cross(a, b)][..stickers].to_vec());
    sides.filter(|sides| sides.iter().all(|side| *side >= sides[0])).collect()
}

fn cross(p: Point, q: Point) -> Point {
    [p[1] * q[2] - p[2] * q[1], p[2] * q[0] - p[0] * q[2], p[0] * q[1] - p[1] * q[0]]
}

fn clockwise(p: Point, axis: Point) -> Point {
    let along: i32 = p.iter().zip(axis).map(|(a, b)| a * b).sum();
    std::array::from_fn(|at| cross(p, axis)[at] + along * axis[at])
}
