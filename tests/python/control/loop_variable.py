def walk():
    n = 3
    for i in range(n):
        n = 10
        i *= 5
        print(i)
    for i in range(0):
        pass
    return i

print(walk())
