with open("mixed.txt", "wb") as file:
    file.write("a\nb\r\nc\rdé\ne".encode())
for newline in (None, "", "\n", "\r", "\r\n"):
    with open("mixed.txt", newline=newline, encoding="utf-8") as file:
        print(list(file))
