def run():
    x = 1
    for i in range(200):
        if i == 100:
            print(x)
            x = x / 2
        elif i == 150:
            print(x)
            x = str(x)
        elif i == 160:
            x = [x]
        x = x * 1 if i >= 150 else x + 1
    return x

print(run())
