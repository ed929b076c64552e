def see(v):
    print(v, end=" ")
    return v

print(see(1) + see(2) * see(3) ** see(2))
print({see("k"): see("v"), see("j"): see("w")})
print(see("abcd")[see(1):see(3)])
print(see(1) in see([1]))
print(f"{see(7):{see(3)}}{see(8)}")
print({see(k): see(-k) for k in (1, 2)})
