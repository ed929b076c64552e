def identities(x):
    return x + 0.0, x - 0.0, x * 0, -x, 0 - x, abs(x)

print(identities(0.0))
print(identities(-0.0))
print(identities(-2.0))
print(0.0 == -0.0, bool(-0.0))
print(min(0.0, -0.0), min(-0.0, 0.0))
print({0.0: "a", -0.0: "b"})
print(0 / -5, f"{-0.0:.1f}")
