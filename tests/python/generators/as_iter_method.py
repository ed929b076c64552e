class Tree:
    def __init__(self, value, left=(), right=()):
        self.value, self.left, self.right = value, left, right
    def __iter__(self):
        yield from self.left
        yield self.value
        yield from self.right

t = Tree(4, Tree(2, Tree(1), Tree(3)), Tree(5))
print(list(t), sum(t), 3 in t)
print([(a, b) for a in t for b in t if a + b == 8])
