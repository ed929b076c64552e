with open("text.txt", "w", encoding="utf-8", newline="") as file:
    for n in range(40):
        file.write("é€x" * (n * 23) + ("\r\n", "\n", "\r")[n % 3])
for newline in (None, "", "\n"):
    with open("text.txt", encoding="utf-8", newline=newline) as file:
        parts = [file.read(5), file.readline(7), file.readline(), file.read(20000), file.readline(0)]
        parts += [*file, file.read()]
        print([len(part) for part in parts], parts[:2])
with open("text.txt", "rb") as file:
    print(file.readline(), file.read(4), len(file.readline()), len(file.read()))
