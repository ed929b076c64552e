words = [f"{'prefix--' * (n % 11)}{n * 37 % 23}" + "\0" * (n % 3) for n in range(300)]
for keys in (words, [(word, -n) for n, word in enumerate(words * 2)], [(1, word) for word in words]):
    ordered = sorted(keys)
    print(all(a <= b for a, b in zip(ordered, ordered[1:])), ordered[150])
print(sorted(range(300), key=lambda n: words[n % 7], reverse=True)[40:46])
