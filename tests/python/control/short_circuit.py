def see(v):
    print("see", repr(v))
    return v

print(see(0) or see("") or see([]))
print(see(1) and see(None) and see(2))
print(see(0) and see(1) or see("c"))
print(see("a") if see(0) else see("b"))
if not (see(1) or see(2)):
    print("unreached")
