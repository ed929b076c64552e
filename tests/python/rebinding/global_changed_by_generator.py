offset = 0

def source():
    global offset
    for i in range(100):
        offset += i
        yield i

def run():
    total = 0
    for i in source():
        total += offset
    return total

print(run(), run(), offset)
