def picky(n):
    if n == 2:
        raise KeyError(n)
    return n

for consume in (list, sum, sorted, max, set, dict.fromkeys):
    try:
        consume(map(picky, range(5)))
    except KeyError as e:
        print(consume.__name__, e)
