# Strings are copied, compared, hashed and split a word at a time, so each length is its own case.
for size in range(36):
    base = "".join(chr(97 + at % 26) for at in range(size))
    others = [base[:at] + new + base[at + 1 :] for at in range(size) for new in "\0~é"]
    others += [base + "\0", base + "\0\0", "".join(list(base)), base[:-1]]
    by_codes = sorted(others, key=lambda it: [ord(letter) for letter in it])
    assert sorted(others) == by_codes == [it[0] for it in sorted((it,) for it in others)]
    table = dict.fromkeys(others)
    print(size, sum(it < base for it in others), others.count(base), len(table), base in table)

for gap in (" ", "\t\n", "\x1c", "\x85", "\u2003", "\0", "\x7f", "é"):
    text = gap.join("w" * size for size in (1, 7, 8, 9, 0, 16, 17, 3))
    print([len(it) for it in text.split()], len(text.split(None, 2)[-1]), len(text.encode().split()))

wide = "".join("aé東😀"[at * at % 7 % 4] for at in range(96))
for text in (wide, wide[:65], "😀" * 64, "é" + "a" * 63):
    letters = list(text)
    for at in [*range(len(text) - 1, -1, -9), *range(len(text))]:
        assert text[at] == letters[at] and list(text[at:]) == letters[at:]
    print(len(text[31:33].encode()), text.find(text[40], 33), text[len(text) :] == "")

print("abc".replace("x", "y"), "abc".replace("", "-", 2), "".replace("", "e"), "abc".replace("b", "", 0))
print(["ab".startswith(it) for it in ("", "a", "b", "abc")], ["".endswith(it) for it in ("", "a")])
print([", ".join(it) for it in ([], ["a"], ["", ""], ["é", "b" * 20, ""])], b"-".join([b"a", bytearray(b"b")]))
