"""Exchange the white and the black knights in the fewest moves. A knight leaps as in
chess, to an empty square; # is a hole in the board, and the colours need not take turns.
Breadth-first search over the board as a string."""

from collections import deque
from collections.abc import Iterator

LAYOUT = [
    "WWW#",
    "W...",
    "...B",
    ".BBB",
]
SQUARES = [(r, c) for r, row in enumerate(LAYOUT) for c, x in enumerate(row) if x != "#"]
LEAPS = [
    [j for j, (r, c) in enumerate(SQUARES) if abs((r - row) * (c - col)) == 2]
    for row, col in SQUARES
]


def moves(state: str) -> Iterator[str]:
    for i, knight in enumerate(state):
        if knight == ".":
            continue
        for j in LEAPS[i]:
            if state[j] == ".":
                board = list(state)
                board[i], board[j] = ".", knight
                yield "".join(board)


def solve() -> int:
    start = "".join(LAYOUT[r][c] for r, c in SQUARES)
    goal = start.translate(str.maketrans("WB", "BW"))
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
