"""Three sidings meet at a headshunt, track 0, where the engine stands. A move pulls any
number of wagons from the open end of a siding, or pushes any number into one, if there is
room. Finds the fewest moves that marshal the wagons, by breadth-first search."""

from collections import deque
from collections.abc import Iterator

# Each track is written from its closed end: the buffers, or the engine.
ROOM = [3, 4, 3, 3]
BEFORE = ["", "CFAH", "GB", "ED"]
AFTER = ["", "ABCD", "EFG", "H"]

State = tuple[str, ...]


def moves(state: State) -> Iterator[State]:
    for siding in range(1, len(ROOM)):
        for source, target in ((0, siding), (siding, 0)):
            most = min(len(state[source]), ROOM[target] - len(state[target]))
            for n in range(1, most + 1):
                tracks = list(state)
                tracks[target] += state[source][-n:][::-1]
                tracks[source] = state[source][:-n]
                yield tuple(tracks)


def solve() -> int:
    start = tuple(BEFORE)
    goal = tuple(AFTER)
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
