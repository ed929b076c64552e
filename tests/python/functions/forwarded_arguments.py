def inner(*args, **kwargs):
    kwargs["added"] = True
    return args, kwargs

def outer(*args, **kwargs):
    return inner(0, *args, **kwargs), kwargs

options = {"z": 1, "a": 2}
print(outer(*(n for n in (1, 2)), **options))
print(options, outer())
