class Even(int):
    def __new__(cls, n):
        return super().__new__(cls, n - n % 2)

class Name(str):
    def initial(self):
        return self[0]

class Pair(tuple):
    def __new__(cls, a, b):
        return tuple.__new__(cls, (a, b))

print(Even(7), type(Even(7) + 1), "abc"[Even(3)])
print(Name("ada").initial(), {"ada": 1}[Name("ada")])
print(Pair(1, 2), Pair(1, 2) == (1, 2))
