class Sparse:
    def __init__(self):
        self.cells = {}
    def __getitem__(self, at): return self.cells.get(at, 0)
    def __setitem__(self, at, value): self.cells[at] = value
    def __delitem__(self, at): del self.cells[at]
    def __contains__(self, at): return self[at]
    def __len__(self): return len(self.cells)

m = Sparse()
m[1, 2] += 5
m[-1] = 2
del m[-1]
print(m[1, 2], m[0, 0], len(m), (1, 2) in m, 7 not in m, bool(m))
