print([1, 2] == [1, 2.0], [1] == (1,))
print([1, 2] < [1, 3], [1] < [1, 0], [] >= [])
print([[2]] > [[1, 9]])
print([None, 1] < [None, 2])
print(max([[1, 5], [2], []]))
print(sorted([[2, 1], [1, 2], [1]]))
try:
    [1] < (1,)
except TypeError as e:
    print(e)
