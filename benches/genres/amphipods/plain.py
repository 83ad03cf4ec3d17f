"""Sort the amphipods into their rooms with the least energy. One may walk from a room
to the hall, but not stop at a door, and from the hall only to the back of its own room
when no other kind is in there. Dijkstra's algorithm over the hall and the rooms."""

import heapq
from collections.abc import Iterator

ROOMS = ("ACDB", "BDAC", "DBCA", "CABD")  # each from the back to the door
KINDS = "ABCD"
DEPTH = 4
DOORS = (2, 4, 6, 8)
STOPS = (0, 1, 3, 5, 7, 9, 10)
ENERGY = {"A": 1, "B": 10, "C": 100, "D": 1000}

State = tuple[str, tuple[str, ...]]


def clear(hall: str, start: int, end: int) -> bool:
    way = hall[start + 1 : end + 1] if start < end else hall[end:start]
    return all(c == "." for c in way)


def moves(state: State) -> Iterator[tuple[int, State]]:
    hall, rooms = state
    for r, room in enumerate(rooms):
        for h in STOPS:
            steps = abs(h - DOORS[r]) + DEPTH - len(room)
            if room and clear(hall, DOORS[r], h):
                new_hall = hall[:h] + room[-1] + hall[h + 1 :]
                new_rooms = (*rooms[:r], room[:-1], *rooms[r + 1 :])
                yield (steps + 1) * ENERGY[room[-1]], (new_hall, new_rooms)
            pod = hall[h]
            if pod == KINDS[r] and set(room) <= {pod} and clear(hall, h, DOORS[r]):
                new_hall = hall[:h] + "." + hall[h + 1 :]
                new_rooms = (*rooms[:r], room + pod, *rooms[r + 1 :])
                yield steps * ENERGY[pod], (new_hall, new_rooms)


def solve() -> int:
    start: State = ("." * 11, ROOMS)
    goal = tuple(kind * DEPTH for kind in KINDS)
    best = {start: 0}
    heap = [(0, start)]
    while heap:
        cost, state = heapq.heappop(heap)
        if state[1] == goal:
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
