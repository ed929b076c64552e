words = "the cat and the other hat".split()
position = {w: i for i, w in enumerate(words)}
print(position)
print({i: w for w, i in position.items() if i % 2})
lengths = {len(w) for w in words}
print(sorted(lengths))
print({
    n: sorted({w[0] for w in words if len(w) == n})
    for n in sorted(lengths)
})
