class Greeter:
    measure = len
    def __init__(self, name):
        self.name = name
    def greet(self, word="hi"):
        return f"{word} {self.name}"

g = Greeter("al")
bound = g.greet
g.name = "bo"
print(bound(), Greeter.greet(g, "yo"), bound == g.greet, bound.__self__ is g)
g.plain = lambda: "no self"
print(g.plain(), g.measure("abc"))
items = []
push = items.append
push(1)
list.append(items, 2)
print(items)
