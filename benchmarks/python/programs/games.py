"""The game of life, and a game tree."""

from collections import Counter, namedtuple
import copy
Point = namedtuple("Point", "x y")
class Vec(namedtuple("Vec", "x y")):
    def __add__(self, o): return Vec(self.x + o.x, self.y + o.y)
DIRS = [Vec(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y]
cells = {Vec(1, 0), Vec(2, 0), Vec(0, 1), Vec(1, 1), Vec(1, 2)}
for gen in range(400):
    n = Counter(c + d for c in cells for d in DIRS)
    cells = {c for c, k in n.items() if k == 3 or k == 2 and c in cells}
print(len(cells), min(cells), Point(*max(cells))._replace(y=0))
board = [[" "] * 3 for _ in range(3)]
def winner(b):
    lines = b + [list(c) for c in zip(*b)] + [[b[i][i] for i in range(3)], [b[i][2 - i] for i in range(3)]]
    return next((l[0] for l in lines if l[0] != " " and l.count(l[0]) == 3), None)
def minimax(b, p):
    if w := winner(b): return 1 if w == "X" else -1
    scores = []
    for i, row in enumerate(b):
        for j, c in enumerate(row):
            if c == " ":
                nb = copy.deepcopy(b); nb[i][j] = p
                scores.append(minimax(nb, "XO"[p == "X"]))
    return (max if p == "X" else min)(scores, default=0)
board[0][0], board[1][1] = "X", "O"
print(minimax(board, "X"))
h = 0xcbf29ce484222325
data = bytearray(bytes(range(256)) * 1500)
for i, b in enumerate(data):
    h = ((h ^ b) * 0x100000001b3) & 0xFFFFFFFFFFFFFFFF
    data[i] = h & 255
print(hex(h), data[:8].hex())
