"""Two vans, each with room for two parcels, must deliver every parcel at the least cost.
A road costs its length, either way, and it costs 1 to load or unload. A parcel may be left
in any town. Dijkstra's algorithm over the places of the vans and the parcels."""

import heapq
from collections.abc import Iterator

TOWNS = 6
ROADS = [(0, 1, 4), (1, 2, 6), (2, 3, 3), (3, 4, 7), (4, 5, 5), (5, 0, 8), (1, 4, 9)]
DEPOT = (0, 3)
ORIGIN = (0, 2, 5, 4)
ADDRESS = (3, 5, 2, 1)
ROOM = 2
EXITS = [
    [(b if a == town else a, length) for a, b, length in ROADS if town in (a, b)]
    for town in range(TOWNS)
]

# A parcel in van v is at TOWNS + v.
State = tuple[tuple[int, ...], tuple[int, ...]]


def put(places: tuple[int, ...], i: int, place: int) -> tuple[int, ...]:
    return (*places[:i], place, *places[i + 1 :])


def moves(state: State) -> Iterator[tuple[int, State]]:
    vans, parcels = state
    for v, town in enumerate(vans):
        for to, length in EXITS[town]:
            yield length, (put(vans, v, to), parcels)
        aboard = TOWNS + v
        for p, place in enumerate(parcels):
            if place == aboard:
                yield 1, (vans, put(parcels, p, town))
            elif place == town and parcels.count(aboard) < ROOM:
                yield 1, (vans, put(parcels, p, aboard))


def solve() -> int:
    start: State = (DEPOT, ORIGIN)
    best = {start: 0}
    heap = [(0, start)]
    while heap:
        cost, state = heapq.heappop(heap)
        if state[1] == ADDRESS:
            return cost
        if cost > best[state]:
            continue
        for price, after in moves(state):
            if after not in best or cost + price < best[after]:
                best[after] = cost + price
                heapq.heappush(heap, (cost + price, after))
    raise ValueError("no solution")


if __name__ == "__main__":
    print(solve())
