def f(a, /, b, *, c):
    pass

for call in (
    lambda: f(1, 2),
    lambda: f(1, 2, b=2, c=3),
    lambda: f(1, 2, c=3, d=4),
    lambda: f(a=1, b=2, c=3),
):
    try:
        call()
    except TypeError as e:
        print(e)
