def forever(n):
    return forever(n + 1)

def depth(n):
    return 0 if n == 0 else 1 + depth(n - 1)

for _ in range(2):
    try:
        forever(0)
    except RecursionError as e:
        print(e)
print(depth(900))
