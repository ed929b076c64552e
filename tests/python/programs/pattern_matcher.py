def matches(pattern, text):
    if not pattern:
        return not text
    first = bool(text) and pattern[0] in (text[0], ".")
    if pattern[1:2] == "*":
        return matches(pattern[2:], text) or first and matches(pattern, text[1:])
    return first and matches(pattern[1:], text[1:])

texts = ["", "ab", "aab", "abc", "cab"]
for pattern in ("a*b", ".*", "c*a.", "a.c", "a*b*c*"):
    print(pattern.ljust(8), [t for t in texts if matches(pattern, t)])
