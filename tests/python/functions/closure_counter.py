def counter():
    count = 0
    def step(by=1):
        nonlocal count
        count += by
    return step, lambda: count

step, read = counter()
other, read_other = counter()
step(); step(5); other()
print(read(), read_other())
