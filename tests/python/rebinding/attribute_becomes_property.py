class Cell:
    def __init__(self):
        self.value = 1

def read(cell):
    return sum(cell.value for _ in range(50))

cell = Cell()
print(read(cell))
Cell.value = property(lambda self: 2, lambda self, v: print("ignored", v))
print(read(cell), read(Cell()))
del Cell.value
print(read(cell))
