"""Make the target in the fewest sums. A sum uses up two numbers and gives their total,
difference, product or quotient, which must be a whole number from 1 to the limit. Numbers
may be left over. Breadth-first search over the sorted numbers in hand."""

from collections import deque
from collections.abc import Iterator
from itertools import combinations

CARDS = [2, 3, 4, 7, 8, 9, 25, 75]
TARGET = 8629
LIMIT = 9999

State = tuple[int, ...]


def moves(state: State) -> Iterator[State]:
    for i, j in combinations(range(len(state)), 2):
        small, large = state[i], state[j]
        rest = state[:i] + state[i + 1 : j] + state[j + 1 :]
        results = [large + small, large - small, large * small]
        if large % small == 0:
            results.append(large // small)
        for result in results:
            if 1 <= result <= LIMIT:
                yield tuple(sorted((*rest, result)))


def solve() -> int:
    start = tuple(sorted(CARDS))
    seen = {start}
    queue = deque([(start, 0)])
    while queue:
        state, cost = queue.popleft()
        for after in moves(state):
            if TARGET in after:
                return cost + 1
            if after not in seen:
                seen.add(after)
                queue.append((after, cost + 1))
    raise ValueError("no solution")


if __name__ == "__main__":
    print(solve())
