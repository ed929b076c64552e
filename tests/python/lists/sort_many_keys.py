# Long lists are sorted by a word for each key, and then within the ties.
numbers = [(n * 37 % 23 - 11) / 2 if n % 3 else n * 5 % 7 - 3 for n in range(90)] + [-0.0, 0, 0.0]
words = [f"{'prefixes'[: n % 10]}{'é' * (n % 3)}{n * 7 % 5}"[: n % 13] + "\0" * (n % 2) for n in range(93)]
for keys in (numbers, words, [*zip(numbers, words)], [*zip(words, numbers)], numbers + [2**70, True]):
    for reverse in (False, True):
        order = sorted(range(len(keys)), key=keys.__getitem__, reverse=reverse)
        print(sum(place * index**2 for place, index in enumerate(order)), order[:8])
for keys in (numbers + ["a"], [(1, n) for n in numbers] + [(1, None)]):
    try:
        sorted(keys)
    except TypeError:
        print("unordered")
