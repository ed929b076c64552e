print(", ".join(["a", "b"]), "-".join("abc"), repr("x".join([])))
print("".join(str(i) for i in range(5)), "+".join({"k": 1, "j": 2}))
s = "ab"
alias = s
s += "c"
print(s, alias, "adjacent " 'literals')
try:
    ",".join(["a", 1])
except TypeError as e:
    print(e)
