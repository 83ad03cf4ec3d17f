"""Cross the valley from the camp above its top left square to the camp below its bottom
right, go back, and cross again, in the fewest minutes. Each minute the blizzards move and
wrap round, and the walker steps or waits, never ending on a blizzard. Breadth-first
search over the position, the time within the weather's period, and the crossings made."""

from collections import deque
from collections.abc import Iterator
from math import lcm

VALLEY = [
    ".^v<v>.v>..v<.<<^vvv><.^v^vv^<>^<>^<v.v<v<<^^<<.>^>^>vv<^>v^<^.>.v^^<<^^^..^v.><",
    ">..<.^>>.>v<.^>^<^v^vv.>.v>.^>^...>v<<.<v.<^v<>.<.><v.^v.<>..<<v^.v^^>v>.v<v.^v<",
    ".<><^^.v^<<><<v..<..^<.>.<>>>vvvvv>v.>.vv>.>^^v^^.v.>>v><<v<><^..><^....<.^.^.v<",
    ".v^.v.^.^^^^.^<^.>>.v.>v>^<..v^<<^.^v<<.<<..v>>>>>^<vv^^v..<>v.>.v.>.<.<<^^>.<^<",
    "<><v...<v.<vv^^^>>^.>..>>..<vv.>v>.>.^<^v^^.^<<<.<...^.vv<v.v.^v.v^^v.v>v<.<<<<<",
    "><.<^..>>><.>.v^><.<<.<.<^v^v>..<><^<>.<v^..>vv>vv<<..^<<..<>^.v>.^^vv>^v^^<.>><",
    ".v^<>.^<^.v^.>>v^^..<vv><<^^v>>v>^.<^^.^.v.>v^..v<.<><<<<v^<.>.>v<..>><>vv<>.v<<",
    "<>.v.v.vv^v>^>>>.<>..v^^.v>^^^^^<>^>^v>v<.^.v..<<v^.^^<><<..^..^^><v..>..v.<>>v>",
    "<<.^..v<^>><.><.vv>.>^^>v>>..v^..v<.>.^.<.>>>.>.vv^<.v>v>vv<^><>v>v<>^^v^v^^>>v>",
    ">v.>^..>.<.v^<^.>v>>>>^<.<.<>.^>vvv^v..<.>^^..<^.><>.vv<.v..^^.v.^v<>.v<><^.^v>>",
    "<.<>>>.^.vv..<v<^v^^<<.>.><^<^<^v^<v^^..vv^><>^..^v^<vv>.<<vvvv>><><.^>v>.vv<<^>",
    "....>^.^>>v.>^<^..><^.^>><.v><<.^><<^<v><^v>v^^v<^.<>.^^><<>.vvv<.<...>.<>v^<<.<",
    ">v>^^.^v.^^><.^vv<<^<v^vv>^.vv>>^...v<><.v^>vv<..<<.^.><.^.>^>v.<<^^..<<v<<^.^<>",
    "<v^>.<..>vv>vvv.<.^^vv.<^^>v>>^^<<<v<^^.^>vv>.v.<vv<^^vv<v<<^>^<<.<..>v..vv<.^>.",
    ".<>..v<>^>.v.<>^v^..<>.^.v.>>.<>.^v<^<.<.<vvv.^.^^v.><<^>.v^>.<.vvv^v^.^<v^^..v.",
    ".v.<^^.><vvv>vv>.><^^^<^<.<<.v.<<>>.<.>>^<<v>^.^^>^^.>^^v...>>.<>.^>.v>^.^^v<>^>",
    ".>^vv^<^..^.>^^>^<><<<^^.<<<>>v.v<<^^.<....v.v.^<..v<v^.<<v<.><^<^.>^...<.vvvv<>",
    "<>^.v^<v.^v><<..>vv>^^^>^.^vvv.vvvv^.<.^v^.>vv.v>v>>.^v>vvv<^..<><vv^.^>^<<v<^^<",
    ">v.><^^><v<<>v^v.v>>^<^>v.^vvvv^.<.^^^<v^v<..vv>^>^.<>^.v<><<.^.<v<<.v.<.^>^vv^>",
    ">.<^<>.^>>^.>^<v><><v^><<<.v>>>>><>^^^<<<<.><<..<<v^<^v>>v.<v>>.v>.>^>..^v^v>>^.",
    "><.>.><^>v.^>^>^.^^vv^<^<.<<.^.>>^^^..^^vv<<>v^..^.^>.^<^>.v^^.<..<>v.<>.><..<..",
    "<>.<<><>>^<<>^<<vv<>v><<.>v^v<vv^v.^vv<.v.>.>^<><>>.^<<..^.v^v..<....v^<>>^>.<^.",
    ">v<>vv.<v^^^^.v.><><v<>^<>^>.>.<<<..v>^>v>.<^v>vv^>>.^><...^^v>^<>^.v<v>..^>^.><",
]
HEIGHT, WIDTH = len(VALLEY), len(VALLEY[0])
PERIOD = lcm(HEIGHT, WIDTH)
CAMPS = ((-1, 0), (HEIGHT, WIDTH - 1))

State = tuple[int, int, int, int]


def calm(r: int, c: int, time: int) -> bool:
    return (
        VALLEY[r][(c - time) % WIDTH] != ">"
        and VALLEY[r][(c + time) % WIDTH] != "<"
        and VALLEY[(r - time) % HEIGHT][c] != "v"
        and VALLEY[(r + time) % HEIGHT][c] != "^"
    )


def moves(state: State) -> Iterator[State]:
    row, col, time, crossings = state
    time = (time + 1) % PERIOD
    for dr, dc in ((0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)):
        r, c = row + dr, col + dc
        if (r, c) == CAMPS[(crossings + 1) % 2]:
            yield r, c, time, crossings + 1
        elif (r, c) in CAMPS or (0 <= r < HEIGHT and 0 <= c < WIDTH and calm(r, c, time)):
            yield r, c, time, crossings


def solve() -> int:
    start: State = (*CAMPS[0], 0, 0)
    seen = {start}
    queue = deque([(start, 0)])
    while queue:
        state, cost = queue.popleft()
        for after in moves(state):
            if after[3] == 3:
                return cost + 1
            if after not in seen:
                seen.add(after)
                queue.append((after, cost + 1))
    raise ValueError("no solution")


if __name__ == "__main__":
    print(solve())
