def naturals(n):
    while True:
        yield n
        n += 1

def without_multiples(p, source):
    return (n for n in source if n % p)

stream = naturals(2)
for _ in range(15):
    prime = next(stream)
    print(prime, end=" ")
    stream = without_multiples(prime, stream)
print()
