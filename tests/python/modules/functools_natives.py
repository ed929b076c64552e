import copy
from functools import cache, lru_cache, partial, partialmethod, singledispatch


def show(*args, **named):
    return args, named


class Bound(partial):
    def __call__(self, *args, **named):
        return "sub", super().__call__(*args, **named)


both = partial(partial(show, 1, a=1), 2, b=2)
print(both(3, a=4), both(), both.func is show, both.args, both.keywords, Bound(show, 1)(2, c=3))
print(partial(show, *range(9))(*range(9), **dict.fromkeys("abcdefghi")), partial(max, 1, key=abs))
both.label = "kept"
print(both.label, partial(both, 5).func is both, partial(int, base=2)("101"))


@lru_cache(maxsize=2)
def small(*args, **named):
    "Says when it runs."
    print("run", args, named)


for args in [(1,), (1.0,), (1,), ((1,),), (1, 2), (), (1, 2), (1,)]:
    small(*args)
small(1, a=2), small(1, a=2), small(1, 2, "a")
print(small.cache_info(), small.cache_parameters(), small.__name__, small.__doc__)
typed = lru_cache(typed=True)(show)
print(typed(1, 2), typed(1.0, 2), copy.deepcopy(typed) is typed, lru_cache(0)(show)([]))
try:
    small([])
except TypeError as error:
    print(error)


class Stairs:
    def ways(self, step, n):
        return step, n

    by_two = partialmethod(ways, 2)

    @cache
    def count(self, n):
        if n == 10:
            self.count.cache_clear()
        return n if n < 2 else self.count(n - 1) + self.count(n=n - 2)


stairs = Stairs()
print(stairs.count(18), Stairs.count(stairs, 18), Stairs.count.cache_info(), stairs.by_two(5))


@singledispatch
def kind(value):
    return "thing"


kind.register(int, lambda value: "number")
print(kind(True), kind(""))
