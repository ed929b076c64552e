people = [("bo", 30), ("al", 25), ("cy", 30), ("di", 25)]
print(sorted(people, key=lambda p: p[1]))
print(sorted(people, key=lambda p: p[1], reverse=True))
print(sorted(people, key=lambda p: (-p[1], p[0])))
numbers = [3, 1.0, 2**70, -0.5, True, 1]
print(numbers.sort(), numbers)
numbers.reverse()
print(numbers)
long = sorted(range(300), key=lambda n: n * 37 % 11)
print(long[::25])
