"""Counts, wraps and corrects words."""

import random, string, io
from collections import defaultdict, Counter
random.seed(2)
vocab = ["".join(random.choices(string.ascii_lowercase[:12], k=random.randint(2, 8))) for _ in range(8000)]
def sentence():
    ws = [vocab[int(random.random() ** 3 * len(vocab))] for _ in range(random.randint(4, 14))]
    return " ".join(ws).capitalize() + random.choice(".!?")
text = "\n".join(" ".join(sentence() for _ in range(3)) for _ in range(4000))
table = str.maketrans("", "", string.punctuation)

def wrap(words, width):
    line = []
    for w in words:
        if sum(len(x) + 1 for x in line) + len(w) > width:
            yield " ".join(line); line = []
        line.append(w)
    yield " ".join(line)
class Trie:
    def __init__(self): self.root = {}
    def add(self, w):
        n = self.root
        for c in w: n = n.setdefault(c, {})
        n["$"] = n.get("$", 0) + 1
    def walk(self, n=None, prefix=""):
        for k, v in sorted((self.root if n is None else n).items()):
            if k == "$": yield prefix, v
            else: yield from self.walk(v, prefix + k)
def edits(w):
    splits = [(w[:i], w[i:]) for i in range(len(w) + 1)]
    return set([a + b[1:] for a, b in splits if b] + [a + c + b[1:] for a, b in splits if b for c in "abcdefghijkl"] + [a + c + b for a, b in splits for c in "abcdefghijkl"])
for _ in range(2):
    words = text.lower().translate(table).split()
    freq = defaultdict(int)
    for w in words: freq[w] += 1
    print(sorted(freq.items(), key=lambda p: (-p[1], p[0]))[:3])
    ana = defaultdict(list)
    for w in freq: ana["".join(sorted(w))].append(w)
    print(max(ana.values(), key=len))
    print(Counter(zip(words, words[1:])).most_common(2))
    t = Trie()
    for w in words: t.add(w)
    print(sum(n for _, n in t.walk()))
    buf = io.StringIO()
    for i, line in enumerate(wrap(words, 50)): buf.write(f"{i:6} | {line.ljust(50)} |\n")
    print(len(buf.getvalue()))
    print(sum(len([e for e in edits(w) if e in freq]) for w in vocab[:1500]))
