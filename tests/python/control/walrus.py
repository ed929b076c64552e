data = iter([3, 8, 0, 5])
while (n := next(data)) != 0:
    print(n)

def scan():
    total = 0
    sums = [total := total + v for v in range(4)]
    y = 1
    return sums, total, y + (y := 5) + y

print(scan())
