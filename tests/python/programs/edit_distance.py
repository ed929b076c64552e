def distance(a, b):
    previous = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        row = [i]
        for j, y in enumerate(b, 1):
            row.append(min(row[-1] + 1, previous[j] + 1, previous[j - 1] + (x != y)))
        previous = row
    return previous[-1]

words = ["garnet", "granite", "agate", "opal"]
for typo in ("granet", "opál", ""):
    print(repr(typo), sorted((distance(typo, w), w) for w in words))
