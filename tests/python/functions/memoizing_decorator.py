def memo(f):
    def wrapper(n):
        if n not in wrapper.cache:
            wrapper.cache[n] = f(n)
        return wrapper.cache[n]
    wrapper.cache = {}
    return wrapper

@memo
def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)

print(fib(100), len(fib.cache), fib.__name__)
