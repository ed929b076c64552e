class Echo:
    def __getitem__(self, key):
        return key

e = Echo()
print(e[1:2], e[::-1], e[1:, 2], e[...])
s = e[-3::2]
print(s.start, s.stop, s.step)
print(s.indices(10), e[::-1].indices(4))
print("abcdef"[s], s == slice(-3, None, 2))
