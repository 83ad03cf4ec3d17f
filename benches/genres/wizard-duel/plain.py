"""Slay the ogre for the least mana. Each round the wizard casts a spell, then the lasting
spells work, and then the ogre, if it lives, strikes a blow that the wizard must survive.
A lasting spell cannot be cast while it runs. Dijkstra's algorithm over the duel."""

import heapq
from collections.abc import Iterator

HEALTH = 40
MANA = 300
OGRE = 66
HIT = 6

# Price, damage, healing, and the rounds of ward, venom and well.
SPELLS = (
    (23, 3, 0, 0, 0, 0),
    (41, 2, 4, 0, 0, 0),
    (79, 8, 0, 0, 0, 0),
    (67, 0, 0, 4, 0, 0),
    (101, 0, 0, 0, 5, 0),
    (113, 0, 0, 0, 0, 4),
)

State = tuple[int, int, int, int, int, int]


def moves(state: State) -> Iterator[tuple[int, State]]:
    for price, damage, healing, new_ward, new_venom, new_well in SPELLS:
        ogre, health, mana, ward, venom, well = state
        running = (ward and new_ward) or (venom and new_venom) or (well and new_well)
        if running or price > mana:
            continue
        mana -= price
        ogre -= damage
        health = min(health + healing, HEALTH)
        ward, venom, well = ward + new_ward, venom + new_venom, well + new_well
        hit = HIT
        if ward:
            ward -= 1
            hit -= 5
        if venom:
            venom -= 1
            ogre -= 4
        if well:
            well -= 1
            mana = min(mana + 90, MANA)
        if ogre <= 0 or health > hit:
            yield price, (ogre, health - hit, mana, ward, venom, well)


def solve() -> int:
    start: State = (OGRE, HEALTH, MANA, 0, 0, 0)
    best = {start: 0}
    heap = [(0, start)]
    while heap:
        cost, state = heapq.heappop(heap)
        if state[0] <= 0:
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
