def step(n):
    return n + 1

def run():
    global step
    total = 0
    for i in range(200):
        total += step(i)
        if i == 150:
            step = lambda n: -n
    return total

print(run(), run())
