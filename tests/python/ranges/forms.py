for args in ((3,), (2, 5), (0, 10, 4), (5, 0, -2), (5, 2), (-2,)):
    r = range(*args)
    print(r, list(r), len(r), bool(r))
    print(list(reversed(r)), r.start, r.stop, r.step)
for args in ((1, 2, 0), (1.5,), ()):
    try:
        for i in range(*args):
            print(i)
    except (ValueError, TypeError) as e:
        print(repr(e))
