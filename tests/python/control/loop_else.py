for n in (7, 9, 2):
    for d in range(2, n):
        if n % d == 0:
            print(n, "has factor", d)
            break
    else:
        print(n, "is prime")
while n:
    n -= 1
else:
    print("ran out", n)
