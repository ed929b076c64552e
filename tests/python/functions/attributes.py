def outer():
    "Makes a function."
    def inner():
        pass
    return inner

f = outer()
print(outer.__name__, outer.__doc__, outer.__module__)
print(f.__qualname__, f.__doc__, f is outer())
f.calls = 1
print(f.calls, hasattr(outer(), "calls"))
