from array import array

a = array("i", [3, 1, 2])
a.append(4)
a.extend(range(2))
a.insert(0, -9)
a.remove(1)
print(a.pop(), a.index(2), a.count(3), a)
a.reverse()
a[0] += 7
print(a.tolist(), a[1:3], a[-1], len(a), sum(a), 4 in a)
a[:2] = array("i", [0]) * 3
print(a + a[:1], a == a[:], array("d"))
