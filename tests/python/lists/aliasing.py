a = [1]
b = a
a += [2]
print(b, a is b)
a = a + [3]
print(b, a is b)
rows = [[0] * 2] * 2
rows[0][0] = 9
copy = rows.copy()
copy[1].append(1)
copy.pop()
b *= 2
print(rows, copy, b)
