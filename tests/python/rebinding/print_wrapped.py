def work(n):
    print("working on", n)

work(1)
plain = print

def print(*args):
    plain("[log]", *args)

work(2)
print = plain
work(3)
