def shadow():
    global len
    len = lambda x: 100

def restore():
    global len
    del len

def run():
    total = 0
    for i in range(200):
        total += len("abc")
        if i == 100:
            shadow()
        if i == 110:
            restore()
    return total

print(run())
