class Stack(list):
    def peek(self):
        return self[-1]
    def append(self, item):
        super().append(item * 2)

s = Stack([1])
s.append(2)
s.label = "mine"
print(s, s.peek(), len(s), s.label, s == [1, 4])
print(isinstance(s, list), type(s[:]), type(s + s))
