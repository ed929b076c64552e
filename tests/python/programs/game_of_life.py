from collections import Counter

def step(alive):
    near = Counter(
        (x + dx, y + dy) for x, y in alive for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy
    )
    return {cell for cell, n in near.items() if n == 3 or n == 2 and cell in alive}

alive = {(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}
for _ in range(9):
    alive = step(alive)
for y in range(6):
    print("".join(".#"[(x, y) in alive] for x in range(6)))
