s = "aé€😀z"
print(len(s), [ord(c) for c in s])
print(s[3], s[-2], s[1:4], s[::-1])
print(s.find("z"), s.split("€"), f"{s:>7}|{s:.2}")
print(s[0] == "a", {"a": 1}[s[:1]], "e\u0301" == "é")
print(sorted(["😀", "\uff5e", "é", "z"]))
größe = chr(0x4E16)
print(größe, len(größe.encode()))
try:
    chr(0x110000)
except ValueError as e:
    print(e)
