"""A blank cube stands on @, and the squares marked * are inked. Whenever the cube rolls
onto a square, that square and the face that lands on it exchange their ink. Finds the
fewest rolls that ink all six faces, by breadth-first search."""

from collections import deque
from collections.abc import Iterator

FLOOR = "*...*/..@../*..*./.*..*"
TILES = {(r, c): x for r, row in enumerate(FLOOR.split("/")) for c, x in enumerate(row)}
BIT = {p: 1 << i for i, p in enumerate(TILES)}

# The faces are bottom, top, north, south, west, east: where each comes from in a roll.
ROLLS = {
    (-1, 0): (2, 3, 1, 0, 4, 5),
    (1, 0): (3, 2, 0, 1, 4, 5),
    (0, -1): (4, 5, 2, 3, 1, 0),
    (0, 1): (5, 4, 2, 3, 0, 1),
}

State = tuple[tuple[int, int], tuple[bool, ...], int]


def moves(state: State) -> Iterator[State]:
    (row, col), faces, ink = state
    for (dr, dc), order in ROLLS.items():
        to = (row + dr, col + dc)
        if to not in BIT:
            continue
        rolled = [faces[i] for i in order]
        if rolled[0] != bool(ink & BIT[to]):
            rolled[0] = not rolled[0]
            yield to, tuple(rolled), ink ^ BIT[to]
        else:
            yield to, tuple(rolled), ink


def solve() -> int:
    cube = next(p for p, x in TILES.items() if x == "@")
    ink = sum(BIT[p] for p, x in TILES.items() if x == "*")
    start: State = (cube, (False,) * 6, ink)
    seen = {start}
    queue = deque([(start, 0)])
    while queue:
        state, cost = queue.popleft()
        for after in moves(state):
            if all(after[1]):
                return cost + 1
            if after not in seen:
                seen.add(after)
                queue.append((after, cost + 1))
    raise ValueError("no solution")


if __name__ == "__main__":
    print(solve())
