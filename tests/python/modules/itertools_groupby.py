from itertools import groupby

print([(c, len(list(run))) for c, run in groupby("aaabccaa")])
words = sorted("one two three four five six".split(), key=len)
for size, group in groupby(words, key=len):
    print(size, list(group))
groups = groupby("aabb")
_, first = next(groups)
_, second = next(groups)
print(list(first), list(second))
