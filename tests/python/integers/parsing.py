print(int("42"), int(" -17\n"), int("+007"), int("1_000"))
print(int("ff", 16), int("0xFF", 16), int("z", 36), int("101", base=2))
print(int("0b11", 0), int("0o17", 0), int(b"12"), int())
print(int("9223372036854775808"), int("-" + "9" * 30))
print(0xDEAD_BEEF, 0o755, 0b1010, 1_000_000)
for text in ("", "1.5", "abc", "1__0", "- 1", "0x10"):
    try:
        int(text)
    except ValueError as e:
        print(e)
