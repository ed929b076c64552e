from functools import partial

def show(*args, **kwargs):
    return args, kwargs

p = partial(show, 1, unit="m")
print(p(), p(2, unit="km", exact=True))
print(partial(p, 5)(6))
print(p.func is show, p.args, p.keywords)
print(list(map(partial(int, base=2), ["10", "111"])))
