d = {1: "int", "1": "str", None: "none", (1,): "tuple", int: "type"}
d[1.0] = "float"
d[2**70] = "big"
d[-1], d[-2] = "a", "b"
print(d, d[2.0**70])
for key in ([], {}, set()):
    try:
        d[key] = 0
    except TypeError as e:
        print(e)
