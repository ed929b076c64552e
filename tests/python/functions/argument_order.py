def see(v):
    print("see", v)
    return v

def pick():
    print("pick")
    return lambda a, b, c, d=see("default"): (a, b, c, d)

print(pick()(see(1), c=see(2), b=see(3)))
print(pick()(*see([1]), see(2), **see({"c": 3})))
