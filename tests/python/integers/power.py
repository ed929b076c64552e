print(2**10, (-2)**63, -2**2, 0**0, 3**50)
print(2**-2, (-2)**-1, 2**3**2)
print(pow(3, 200, 1000007), pow(-3, 5, 7), pow(3, 5, -7))
print(pow(38, -1, 97), pow(5, 0, 1))
print(pow(2**62 + 1, 5, 2**63 - 25))
for args in ((0, -1), (2, 3, 0), (2, -1, 4)):
    try:
        pow(*args)
    except (ZeroDivisionError, ValueError) as e:
        print(repr(e))
