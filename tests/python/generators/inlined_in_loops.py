import sys


def evens(limit):
    n = 0
    while n < limit:
        if n == 12:
            return "ignored"
        yield n
        n += 2
    print("ended", n)


def shares(items):
    for item in items:
        try:
            share = 12 // item
        except ZeroDivisionError:
            continue
        yield lambda: (share, item)
    next(iter(items[3:]))


def maybe(flag):
    if flag:
        value = 1
    yield value


def pairs(limit):
    for a in evens(limit):
        for b in evens(a):
            yield a, b
        else:
            yield


def first_above(least):
    for n in evens(100):
        try:
            if n > least:
                return n
            elif n == 2:
                continue
            elif n == 8:
                break
        finally:
            print("after", n)
    else:
        print("never")


def countdown(n):
    if n:
        for below in countdown(n - 1):
            print(below)
    yield n


def replaced():
    yield "old"


def use_replaced():
    for word in replaced():
        print(word)


print(list(pairs(5)), first_above(3), first_above(50))
for n in evens(100):
    pass
else:
    print("else", n)
for n in countdown(2):
    print(n)
for items in ([1, 0, 4], [1, "a"], [2, 3, 4, 6]):
    made = []
    try:
        for function in shares(items):
            made.append(function)
    except (RuntimeError, TypeError) as error:
        trace = error.__traceback__
        print(repr(error), repr(error.__cause__), trace.tb_lineno, trace.tb_next and trace.tb_next.tb_lineno)
    print([function() for function in made])
for flag in (True, False):
    try:
        for value in maybe(flag):
            print(value, sys.exc_info()[0])
            next(iter(()))
    except (StopIteration, UnboundLocalError) as error:
        print(type(error))
try:
    for n in later():
        pass
except NameError as error:
    print(error)


def later():
    yield


use_replaced()
replaced = lambda: ["new"]
use_replaced()


class Holder:
    for n in evens(3):
        limit = n


print(Holder.limit)
