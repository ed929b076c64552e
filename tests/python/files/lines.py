with open("lines.txt", "w") as f:
    f.write("one\n\nthree\nlast")
with open("lines.txt") as f:
    print(repr(f.readline()), f.readlines(), repr(f.readline()))
with open("lines.txt") as f:
    header = next(f)
    for number, line in enumerate(f, 2):
        print(number, repr(line))
with open("lines.txt", "rt") as f:
    print(list(iter(f.readline, "")))
