s = "one two one two"
print(s.replace("one", "1"), s.replace("two", "", 1))
print("abc".replace("", "-"), "aaa".replace("aa", "b"))
print(s.translate(str.maketrans("ot", "0T", " ")))
print(s.translate({ord("o"): "oo", ord("e"): None}))
print(s.translate(str.maketrans({"w": "vv"})))
try:
    s[0] = "O"
except TypeError as e:
    print(e)
