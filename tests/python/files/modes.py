def contents():
    with open("log.txt") as f:
        return f.read()

for mode in ("x", "a", "a", "w", "x"):
    try:
        with open("log.txt", mode) as f:
            f.write(mode)
    except FileExistsError as e:
        print(e)
    print(contents())
