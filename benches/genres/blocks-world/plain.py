"""Rebuild the towers in the fewest moves. A move takes a block with nothing on it to the
table, which has room for all, or onto another such block. Breadth-first search over sets
of towers, each written from the bottom up."""

from collections import deque
from collections.abc import Iterator

BEFORE = ["CAFH", "EBGD"]
AFTER = ["EAGH", "CBFD"]

State = frozenset[str]


def moves(state: State) -> Iterator[State]:
    for tower in state:
        rest, block = tower[:-1], tower[-1]
        others = state - {tower}
        lifted = others | {rest} if rest else others
        if rest:
            yield lifted | {block}
        for target in others:
            yield (lifted - {target}) | {target + block}


def solve() -> int:
    start = frozenset(BEFORE)
    goal = frozenset(AFTER)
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
