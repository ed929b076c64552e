class Node:
    def __init__(self, value):
        self.value = value
        self.next = self

kept = []
for i in range(500):
    a, b = Node([i]), Node(str(i))
    a.next, b.next = b, a
    if i % 125 == 0:
        kept.append(a)
print([(n.next.value, n.next.next.value) for n in kept])
