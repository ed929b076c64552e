def solve(rows):
    n = len(rows)
    for i in range(n):
        pivot = max(range(i, n), key=lambda r: abs(rows[r][i]))
        rows[i], rows[pivot] = rows[pivot], rows[i]
        rows[i] = [v / rows[i][i] for v in rows[i]]
        for r in range(n):
            if r != i:
                rows[r] = [a - rows[r][i] * b for a, b in zip(rows[r], rows[i])]
    return [row[-1] for row in rows]

print(solve([[0, 2, 1, 7], [3, -1, 2, 7], [1, 1, 7, 24]]))
try:
    solve([[1, 2, 3], [2, 4, 6]])
except ZeroDivisionError:
    print("singular")
