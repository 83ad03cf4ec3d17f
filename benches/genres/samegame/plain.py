"""A click removes a connected group of two or more tiles of one colour. The tiles above
fall, and the columns close up to the left over any that is empty. Finds the fewest clicks
that clear the board, by breadth-first search over the columns, each from the bottom up."""

from collections import deque
from collections.abc import Iterator

LAYOUT = [
    "GYYGYBYR",
    "BBYBRGGG",
    "GGBGBYYY",
    "RGYBYRGR",
    "RRBRGRRB",
    "RBBYRBGY",
]

State = tuple[str, ...]


def moves(state: State) -> Iterator[State]:
    left = {(c, r): x for c, column in enumerate(state) for r, x in enumerate(column)}
    while left:
        first, colour = left.popitem()
        group = [first]
        for c, r in group:
            for near in ((c - 1, r), (c + 1, r), (c, r - 1), (c, r + 1)):
                if left.get(near) == colour:
                    del left[near]
                    group.append(near)
        if len(group) > 1:
            columns = list(state)
            for c, r in sorted(group, reverse=True):
                columns[c] = columns[c][:r] + columns[c][r + 1 :]
            yield tuple(column for column in columns if column)


def solve() -> int:
    start = tuple("".join(column) for column in zip(*reversed(LAYOUT), strict=True))
    seen = {start}
    queue = deque([(start, 0)])
    while queue:
        state, cost = queue.popleft()
        for after in moves(state):
            if not after:
                return cost + 1
            if after not in seen:
                seen.add(after)
                queue.append((after, cost + 1))
    raise ValueError("no solution")


if __name__ == "__main__":
    print(solve())
