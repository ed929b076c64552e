samples = ["", "abc", "123", "a1", " \t", "_x", "é", "٣", "²", "½", "-1"]
for s in samples:
    print(
        repr(s),
        s.isalpha(), s.isalnum(),
        s.isdigit(), s.isdecimal(), s.isnumeric(),
        s.isspace(),
        s.isidentifier(),
        s.isascii(), s.isprintable(),
    )
