def run():
    x = 1
    for i in range(160):
        x = x * 3 + 1 if i < 80 else x // 3
        if i % 20 == 19:
            print(x)
    return x

def count_up(n):
    for _ in range(200):
        n += 1
    return n

print(run(), [count_up(2**b - 100) for b in (31, 53, 62, 63)])
