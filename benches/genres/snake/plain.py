"""Eat every apple in the fewest steps. The snake starts on the digits, with its head on
0, and grows by one with each apple. Its head may not enter a wall or a square that the
snake is on, even the tip of its tail. Breadth-first search over body and apples."""

from collections import deque
from collections.abc import Iterator

GARDEN = [
    "3210...*.",
    ".#..#....",
    "*...*.#..",
    "..#.....*",
    ".*..#.*..",
    "...#.....",
    "*....*.#.",
]
FLOOR = {(r, c): x for r, row in enumerate(GARDEN) for c, x in enumerate(row) if x != "#"}

Cell = tuple[int, int]
State = tuple[tuple[Cell, ...], frozenset[Cell]]


def moves(state: State) -> Iterator[State]:
    body, apples = state
    r, c = body[0]
    for head in ((r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)):
        if head not in FLOOR or head in body:
            continue
        if head in apples:
            yield (head, *body), apples - {head}
        else:
            yield (head, *body[:-1]), apples


def solve() -> int:
    body = tuple(p for digit in "0123" for p, x in FLOOR.items() if x == digit)
    start: State = (body, frozenset(p for p, x in FLOOR.items() if x == "*"))
    seen = {start}
    queue = deque([(start, 0)])
    while queue:
        state, cost = queue.popleft()
        for after in moves(state):
            if not after[1]:
                return cost + 1
            if after not in seen:
                seen.add(after)
                queue.append((after, cost + 1))
    raise ValueError("no solution")


if __name__ == "__main__":
    print(solve())
