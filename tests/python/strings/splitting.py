print("  a b\t\nc  ".split(), "".split(), "".split(","))
print("a,b,,c,".split(","), "a--b--c".split("--", 1))
print(" a b c ".split(None, 1), " a b c ".rsplit(maxsplit=1))
print("a.b.c".rsplit(".", 1))
print("a\nb\r\nc\rd\n".splitlines(), "a\n\nb".splitlines(True))
print("k=v=w".partition("="), "k=v=w".rpartition("="))
print("k".partition("="), "k".rpartition("="))
try:
    "a".split("")
except ValueError as e:
    print(e)
