SCALE = 2

def change(value):
    global SCALE
    SCALE = value

def run(replacement):
    total = 0
    for i in range(100):
        total += i * SCALE
        if i == 90:
            change(replacement)
    return total

print(run(3), run(2**62), run(0.5), run(1))
