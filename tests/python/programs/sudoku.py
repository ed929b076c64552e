grid = [int(c) for c in "1000" "0030" "0400" "0002"]

def peers(i):
    r, c = divmod(i, 4)
    return {
        v for j, v in enumerate(grid)
        if j // 4 == r or j % 4 == c or (j // 8, j % 4 // 2) == (r // 2, c // 2)
    }

def solve():
    if 0 not in grid:
        return True
    i = grid.index(0)
    for grid[i] in sorted({1, 2, 3, 4} - peers(i)):
        if solve():
            return True
    grid[i] = 0
    return False

print(solve())
for r in range(0, 16, 4):
    print(*grid[r:r + 4])
