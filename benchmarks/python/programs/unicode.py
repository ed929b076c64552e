"""Text beyond ASCII."""

# -*- coding: utf-8 -*-
import random
from collections import Counter
WORDS = "привет мир naïve café straße Ελλάδα 東京 こんにちは über señor déjà ёлка Москва résumé 数据 żółć ΟΔΟΣ".split()
random.seed(5)
lines = [" ".join(random.choice(WORDS) + random.choice(["", "", ",", "!"]) for _ in range(10)) for _ in range(4000)]
text = "\n".join(lines)

def shift(s, k):
    out = []
    for ch in s:
        if "а" <= ch <= "я":
            out.append(chr((ord(ch) - ord("а") + k) % 32 + ord("а")))
        else:
            out.append(ch)
    return "".join(out)

def words(s):
    i, n = 0, len(s)
    while i < n:
        if s[i].isalpha():
            j = i
            while j < n and s[j].isalpha():
                j += 1
            yield s[i:j]
            i = j
        else:
            i += 1

for r in range(4):
    print(Counter(w.lower() for w in words(text)).most_common(2))
    print(shift(text, r)[:30], len(text.upper()), len(text.encode("utf-8")))
    grams = {}
    for line in text.splitlines():
        line = line.lower().replace("!", "").strip(",")
        for i in range(len(line) - 2):
            g = line[i:i + 3]
            grams[g] = grams.get(g, 0) + 1
    print(len(grams), sorted(grams, key=lambda g: (-grams[g], g))[:3])
    print(sum(w == w[::-1] or w.istitle() for line in lines for w in line.split()), lines[r].title().center(90, "·"))
