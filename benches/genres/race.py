"""Race puzc against a plain Python program on each puzzle in the folders beside this file.
A folder holds plain.py, which prints the least cost, and the same puzzle as one or more
.puz files; the gallery may have another, under the folder's name. Prints a Markdown table of
wall-clock times on one thread, in which the ratio is puzc's time over Python's. Exits with 1
if a run fails or the costs differ. A puzc run that is out of time is shown as such."""

import argparse
import json
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
GALLERY = HERE.parents[1] / "puzzles" / "gallery"
OPTIONS = ["--optimal", "--threads", "1", "--format", "json"]


@dataclass(frozen=True)
class Run:
    seconds: float
    status: int
    output: str
    errors: str


def run(command: list[str], timeout: float) -> Run | None:
    """Time a command, or give None if it is out of time."""
    began = time.perf_counter()
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, timeout=timeout, check=False
        )
    except subprocess.TimeoutExpired:
        return None
    return Run(time.perf_counter() - began, done.returncode, done.stdout, done.stderr)


def fault(puzc: Run, cost: int) -> str | None:
    """Say what is wrong with puzc's answer, if anything is."""
    try:
        answer = json.loads(puzc.output)
    except json.JSONDecodeError:
        return f"exit status {puzc.status} and no JSON: {puzc.errors.strip()}"
    if answer.get("status") != "solved":
        messages = [d["message"] for d in answer.get("diagnostics", [])]
        return "; ".join([f"not solved ({answer.get('status', 'error')})", *messages])
    if not answer.get("optimal"):
        return f"cost {answer['cost']} is not proved optimal; Python has {cost}"
    if answer["cost"] != cost:
        return f"cost {answer['cost']}, but Python has {cost}"
    return None


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def race(folder: Path, puzc: str, timeout: float) -> list[str]:
    """Print the rows of one puzzle, and give its faults."""
    plain = run([sys.executable, str(folder / "plain.py")], timeout)
    if plain is None:
        return [f"{folder.name}/plain.py: out of time"]
    if plain.status != 0 or not plain.output.strip().isdecimal():
        return [f"{folder.name}/plain.py: no cost: {plain.errors.strip()}"]
    faults = []
    for file in [*GALLERY.glob(f"{folder.name}.puz"), *sorted(folder.glob("*.puz"))]:
        result = run([puzc, "solve", str(file), *OPTIONS], timeout)
        if result is None:
            seconds, ratio = f"> {timeout:g}", f"> {timeout / plain.seconds:.2f}"
        elif problem := fault(result, int(plain.output)):
            faults.append(f"{folder.name}/{file.name}: {problem}")
            seconds, ratio = f"{result.seconds:.2f}", "failed"
        else:
            seconds = f"{result.seconds:.2f}"
            ratio = f"{result.seconds / plain.seconds:.2f}"
        way = "gallery" if file.parent == GALLERY else file.stem
        row(folder.name, way, f"{plain.seconds:.2f}", seconds, ratio)
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("puzzles", nargs="*", help="folder names (default: all)")
    parser.add_argument("--puzc", default="puzc", metavar="PATH", help="default: puzc")
    parser.add_argument(
        "--timeout", type=float, default=20, metavar="SECONDS", help="default: 20"
    )
    args = parser.parse_args()

    puzc = shutil.which(args.puzc)
    if puzc is None:
        parser.error(f"cannot find the program {args.puzc}")
    known = sorted(plain.parent.name for plain in HERE.glob("*/plain.py"))
    names = [Path(name).name for name in args.puzzles] or known
    if unknown := [name for name in names if name not in known]:
        parser.error(f"no such puzzle: {', '.join(unknown)}")

    row("puzzle", "way", "Python seconds", "puzc seconds", "ratio")
    row("---", "---", "---:", "---:", "---:")
    faults = [f for name in names for f in race(HERE / name, puzc, args.timeout)]
    for problem in faults:
        print(problem, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
