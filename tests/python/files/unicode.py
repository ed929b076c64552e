text = "naïve € 😀\n"
with open("u.txt", "w", encoding="utf-8") as f:
    print(f.write(text))
with open("u.txt", encoding="utf-8") as f:
    print(f.read(3), len(f.read()))
with open("u.txt", encoding="latin-1") as f:
    print(ascii(f.read()))
try:
    with open("u.txt", encoding="ascii") as f:
        f.read()
except UnicodeDecodeError as e:
    print(e)
