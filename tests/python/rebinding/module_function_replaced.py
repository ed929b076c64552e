import math

def run():
    total = 0
    for i in range(100):
        total += math.sqrt(16) + math.floor(math.pi)
        if i == 79:
            math.sqrt = lambda x: 1000
            math.pi = 4
    return total

print(run(), run())
