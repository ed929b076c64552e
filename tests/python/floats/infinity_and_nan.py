inf = float("inf")
nan = inf - inf
print(inf + 1, -inf, inf * 0, 1 / inf, 1e308 * 10)
print(nan == nan, nan != nan, nan < 1, nan >= 1, not nan < 1)
print(bool(nan), max(nan, 1), max(1, nan))
for x in (inf, nan):
    try:
        int(x)
    except (OverflowError, ValueError) as e:
        print(repr(e))
