import _odd

def is_even(n):
    return n == 0 or _odd.is_odd(n - 1)
