import functools

def logged(f):
    @functools.wraps(f)
    def wrapper(*args, **kwargs):
        print("calling", f.__name__)
        return f(*args, **kwargs)
    return wrapper

class Calculator:
    @logged
    def add(self, a, b=1):
        """Adds."""
        return a + b

add = Calculator.add
print(Calculator().add(1, b=2), add.__name__, add.__doc__, add.__wrapped__(None, 5))
