grid = {(x, y): x * y for x in range(3) for y in range(3)}
print(grid[2, 2], grid[1.0, True], (3, 0) in grid)
grid[(0, (1, "a"))] = "nested"
print(grid[0, (1, "a")])
print((1, 2) < (1, 2, 0), (2,) > (1, 9))
print(min((2, "a"), (1, "z"), (1, "b")))
try:
    grid[1, []] = 0
except TypeError as e:
    print(e)
