class Squares:
    def __len__(self):
        return 4
    def __getitem__(self, i):
        if i >= 4:
            raise IndexError(i)
        return i * i

for n in Squares():
    print(n)
print(9 in Squares(), 5 in Squares(), list(reversed(Squares())))
