"""Walk from @ and pick up every key in the fewest steps. A small letter is a key, and
its capital is a door that cannot be entered without it. Breadth-first search over the
position and the keys that are held."""

from collections import deque
from collections.abc import Iterator

MAZE = [
    "###############################",
    "#.............#.I...#j#.......#",
    "#.#######.#.###.###.#.#.#.###.#",
    "#k....#..q#..e.p#...#.#.#...C.#",
    "#.###.###.#.#A###.#.#.#.#.###.#",
    "#.#...#.........#aO...#...#...#",
    "###.###P###L#.#####.#.#B#.#####",
    "#....d.o#.....#@....#.J.#...Q.#",
    "#.###.#.#.#####.#.#####E#.###.#",
    "#h..#.#......m....#.N..c#.#..n#",
    "###.#.#.###K#.#.#.#M#F#.#.#.#G#",
    "#...#i.l..#.#.H.....#.#.#...#b#",
    "#.###.#.#.###.###.#.#.#.###.#.#",
    "#f......#..g..D.......#.....#.#",
    "###############################",
]
TILES = {(r, c): x for r, row in enumerate(MAZE) for c, x in enumerate(row)}
BITS = {x: 1 << (ord(x) - ord("a")) for x in TILES.values() if x.islower()}
ALL_KEYS = sum(BITS.values())

State = tuple[int, int, int]


def moves(state: State) -> Iterator[State]:
    row, col, keys = state
    for r, c in ((row - 1, col), (row + 1, col), (row, col - 1), (row, col + 1)):
        tile = MAZE[r][c]
        if tile == "#" or (tile.isupper() and not keys & BITS[tile.lower()]):
            continue
        yield r, c, keys | BITS.get(tile, 0)


def solve() -> int:
    row, col = next(p for p, x in TILES.items() if x == "@")
    start: State = (row, col, 0)
    seen = {start}
    queue = deque([(start, 0)])
    while queue:
        state, cost = queue.popleft()
        for after in moves(state):
            if after[2] == ALL_KEYS:
                return cost + 1
            if after not in seen:
                seen.add(after)
                queue.append((after, cost + 1))
    raise ValueError("no solution")


if __name__ == "__main__":
    print(solve())
