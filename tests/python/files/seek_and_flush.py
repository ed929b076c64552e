with open("both.txt", "w+") as f:
    f.write("hello world")
    print(f.tell())
    f.flush()
    with open("both.txt") as reader:
        print(reader.read())
    f.seek(0)
    f.write("J")
    f.seek(0)
    print(f.read())
