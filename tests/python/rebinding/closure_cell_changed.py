def run():
    step = 1
    def change(value):
        nonlocal step
        step = value
    total = 0
    for i in range(100):
        total += step
        if i == 50:
            change(2**63)
        if i == 52:
            print(total)
            change(0.5)
    return total

print(run())
