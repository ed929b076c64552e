import _even

def is_odd(n):
    return n != 0 and _even.is_even(n - 1)
