s = "abracadabra"
print(s.find("bra"), s.rfind("bra"), s.find("z"), s.find("a", 4, 6))
print(s.index("c"), s.rindex("a"), s.find("", 11), s.find("", 12))
print(s.count("a"), s.count(""), "aaaa".count("aa"), s.count("a", -4))
print(s.startswith("ab"), s.startswith(("x", "ra"), 2), s.endswith("ra"))
print("cad" in s, "" in s, "z" not in s)
try:
    s.index("z")
except ValueError as e:
    print(e)
