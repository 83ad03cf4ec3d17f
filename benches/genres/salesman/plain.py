"""Leave town 0, call at every other town once, and come back, by the shortest way. A
distance is the sum of the differences of the two coordinates. The Held-Karp dynamic
programme, over the set of towns visited and the last of them."""

SITES = [
    (79, 32), (94, 45), (88, 94), (83, 67), (3, 59), (99, 31),
    (83, 6), (20, 14), (47, 60), (31, 48), (69, 13), (73, 31),
    (1, 93), (27, 52), (35, 23), (98, 49), (20, 97), (9, 17),
]
FAR = 10**9


def solve() -> int:
    n = len(SITES)
    distance = [[abs(x - u) + abs(y - v) for u, v in SITES] for x, y in SITES]
    best = [[FAR] * n for _ in range(1 << n)]
    best[1][0] = 0
    for visited in range(1, 1 << n, 2):
        left = [town for town in range(n) if not visited >> town & 1]
        for here, cost in enumerate(best[visited]):
            if cost == FAR:
                continue
            for town in left:
                row = best[visited | 1 << town]
                row[town] = min(row[town], cost + distance[here][town])
    return min(cost + distance[town][0] for town, cost in enumerate(best[-1]))


if __name__ == "__main__":
    print(solve())
