with open("mixed.txt", "w", newline="") as f:
    f.write("unix\ndos\r\nmac\rend")
with open("mixed.txt") as f:
    print(f.readlines())
with open("mixed.txt", newline="") as f:
    print(f.readlines())
with open("mixed.txt") as source, open("copy.txt", "w") as copy:
    copy.writelines(source)
with open("copy.txt", newline="") as f:
    print(repr(f.read()))
