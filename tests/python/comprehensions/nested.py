matrix = [[1, 2, 3], [4, 5, 6]]
print([x for row in matrix for x in row])
print([[row[i] for row in matrix] for i in range(3)])
print([
    (a, b)
    for a in range(5) if a % 2
    for b in range(a) if b != 1 if a + b < 9
])
print(["even" if x % 2 == 0 else x for x in matrix[0]])
print([x for x in []])
