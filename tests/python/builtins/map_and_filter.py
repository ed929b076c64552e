def loud(n):
    print("mapping", n)
    return n * 2

doubled = map(loud, [1, 2])
print("nothing yet")
print(next(doubled), list(doubled), list(doubled))
print(list(map(pow, [2, 3, 4], [5, 2])))
print(list(map(str.upper, "ab")), list(map(int, "12")))
print(list(filter(None, [0, 1, "", "a"])))
print("".join(filter(str.isdigit, "a1b2")))
