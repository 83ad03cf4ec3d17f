"""The flood starts as the top left square. Each move gives it a new colour, and it takes
in every patch of that colour that it touches. Finds the fewest moves that flood the whole
field, by breadth-first search over the flooded squares as a bit mask."""

from collections import deque
from collections.abc import Iterator

FIELD = [
    "GPRBRYYYYGR",
    "YRYYPRYBGPR",
    "BRRRPRYGYRP",
    "GYYPGBGGYBR",
    "YPRGBRBPYPG",
    "BBPYPYPRYGY",
    "YGBPBRYPRGP",
    "YBYRYRBPPPY",
    "GGPGRGPPGYP",
    "BPBYBPPRYPG",
    "PPGYRYBPPGP",
]
STRIDE = len(FIELD[0]) + 1  # a spare column keeps the rows apart
TILES = {r * STRIDE + c: x for r, row in enumerate(FIELD) for c, x in enumerate(row)}
MASKS = [sum(1 << i for i, x in TILES.items() if x == colour) for colour in "RGBYP"]


def moves(state: int) -> Iterator[int]:
    for mask in MASKS:
        flood = state
        while True:
            near = flood << 1 | flood >> 1 | flood << STRIDE | flood >> STRIDE
            grown = flood | (near & mask)
            if grown == flood:
                break
            flood = grown
        yield flood


def solve() -> int:
    start = 1
    goal = sum(MASKS)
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
