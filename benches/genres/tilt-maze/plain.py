"""Tilt the tray, and every marble rolls until it meets the rim, a block or a marble that
has stopped. Finds the fewest tilts that bring the marbles to the pattern, by
breadth-first search over the sets of squares that they lie on."""

from collections import deque
from collections.abc import Iterator

TRAY = """
.#.o.#..#...
....o...#...
.........o#.
..#.........
.#.........#
o.....#.....
...##.......
.#.....##.o.
.#.#.#...#..
...#......##
oo.#...#.#..
.#####.o#.##
"""
PATTERN = """
.#...#..#...
........#...
..........#.
..#.........
.#.........#
.....o#.....
...##......o
.#....o##.oo
.#.#.#...#.o
...#......##
...#...#o#..
o#####..#.##
"""

State = frozenset[tuple[int, int]]


def cells(picture: str, letters: str) -> State:
    rows = enumerate(picture.split())
    return frozenset((r, c) for r, row in rows for c, x in enumerate(row) if x in letters)


FLOOR = cells(TRAY, ".o")


def moves(state: State) -> Iterator[State]:
    for dr, dc in ((-1, 0), (1, 0), (0, -1), (0, 1)):
        stopped: set[tuple[int, int]] = set()
        for r, c in sorted(state, reverse=dr + dc > 0):
            while (r + dr, c + dc) in FLOOR and (r + dr, c + dc) not in stopped:
                r, c = r + dr, c + dc
            stopped.add((r, c))
        yield frozenset(stopped)


def solve() -> int:
    start = cells(TRAY, "o")
    goal = cells(PATTERN, "o")
    seen = {start}
    queue = deque([(start, 0)])
    while queue:
        state, cost = queue.popleft()
        for after in moves(state):
            if after == goal:
                return cost + 1
            if after not in seen:
                seen.add(after)
                queue.append((after, cost + 1))
    raise ValueError("no solution")


if __name__ == "__main__":
    print(solve())
