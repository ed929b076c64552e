class Trie:
    def __init__(self):
        self.children, self.is_word = {}, False
    def node(self, prefix):
        for c in prefix:
            if c not in self.children:
                self.children[c] = Trie()
            self = self.children[c]
        return self
    def words(self, prefix):
        if self.is_word:
            yield prefix
        for c, child in sorted(self.children.items()):
            yield from child.words(prefix + c)

root = Trie()
for word in "stone star start stop sand ruby".split():
    root.node(word).is_word = True
for prefix in ("st", "star", "x", ""):
    print(repr(prefix), list(root.node(prefix).words(prefix)))
