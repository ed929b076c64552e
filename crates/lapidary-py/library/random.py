"""Pseudo-random numbers. Each method draws from the generator as CPython's does."""

import _random
import math
from _bisect import bisect_right
from itertools import accumulate
from typing import Any


def _whole(number: Any, what: str) -> int:
    if isinstance(number, int):
        return number
    if int(number) != number:
        raise ValueError(f"non-integer {what} for randrange()")
    return int(number)


class Random(_random.Random):
    def __init__(self, x: Any = None) -> None:
        self.seed(x)

    def __init_subclass__(cls) -> None:
        own = vars(cls)
        if "random" in own and "getrandbits" not in own:
            cls._below = Random._below_by_random  # type: ignore[method-assign]

    def seed(self, a: Any = None) -> None:  # type: ignore[override]
        if not (a is None or isinstance(a, (int, float, str, bytes, bytearray))):
            kinds = "None,\nint, float, str, bytes, and bytearray"
            raise TypeError(f"The only supported seed types are: {kinds}.")
        _random.Random.seed(self, a)
        self.gauss_next: float | None = None

    def getstate(self) -> Any:
        return 3, _random.Random.getstate(self), self.gauss_next

    def setstate(self, state: Any) -> None:
        _, words, self.gauss_next = state
        _random.Random.setstate(self, words)

    __getstate__ = getstate
    __setstate__ = setstate

    def _below(self, limit: int) -> int:
        bits = limit.bit_length()
        while True:
            drawn = self.getrandbits(bits)
            if drawn < limit:
                return drawn

    def _below_by_random(self, limit: int) -> int:
        usable = (2**53 - 2**53 % limit) / 2**53
        while (drawn := self.random()) >= usable:
            pass
        return int(drawn * 2**53) % limit

    def randbytes(self, n: int) -> bytes:
        return self.getrandbits(8 * n).to_bytes(n, "little")

    def randrange(self, start: int, stop: int | None = None, step: int = 1) -> int:
        start, step = _whole(start, "arg 1"), _whole(step, "step")
        if stop is None:
            if step != 1:
                raise TypeError("Missing a non-None stop argument")
            if start <= 0:
                raise ValueError("empty range for randrange()")
            return self._below(start)
        stop = _whole(stop, "stop")
        if step == 0:
            raise ValueError("zero step for randrange()")
        count = stop - start if step == 1 else -((start - stop) // step)
        if count <= 0:
            bounds = f" ({start}, {stop}, {count})" if step == 1 else ""
            raise ValueError("empty range for randrange()" + bounds)
        return start + step * self._below(count)

    def randint(self, a: int, b: int) -> int:
        return self.randrange(a, b + 1)

    def choice(self, seq: Any) -> Any:
        if len(seq) == 0:
            raise IndexError("Cannot choose from an empty sequence")
        return seq[self._below(len(seq))]

    def shuffle(self, x: Any) -> None:
        for last in range(len(x) - 1, 0, -1):
            other = self._below(last + 1)
            x[last], x[other] = x[other], x[last]

    def sample(self, population: Any, k: int, *, counts: Any = None) -> list[Any]:
        if isinstance(population, (dict, set, frozenset)):
            raise TypeError("Population must be a sequence.  For dicts or sets, use sorted(d).")
        size = len(population)
        if counts is not None:
            ends = list(accumulate(counts))
            if len(ends) != size:
                raise ValueError("The number of counts does not match the population")
            return [population[bisect_right(ends, it)] for it in self.sample(range(ends[-1]), k)]
        if not 0 <= k <= size:
            raise ValueError("Sample larger than population or is negative")
        # Which way is taken decides the numbers that are drawn.
        if size > 21 + (4 ** math.ceil(math.log(3 * k, 4)) if k > 5 else 0):
            positions: dict[int, None] = {}
            while len(positions) < k:
                positions[self._below(size)] = None
            return [population[position] for position in positions]
        left, taken = list(population), []
        for _ in range(k):
            position = self._below(len(left))
            taken.append(left[position])
            left[position] = left[-1]
            left.pop()
        return taken

    def choices(
        self, population: Any, weights: Any = None, *, cum_weights: Any = None, k: int = 1
    ) -> list[Any]:
        size = len(population)
        if weights is None and cum_weights is None:
            return [population[int(self.random() * size)] for _ in range(k)]
        if weights is not None and cum_weights is not None:
            raise TypeError("Cannot specify both weights and cumulative weights")
        sums = cum_weights if weights is None else list(accumulate(weights))
        if len(sums) != size:
            raise ValueError("The number of weights does not match the population")
        total = float(sums[-1])
        if total <= 0:
            raise ValueError("Total of weights must be greater than zero")
        return [population[bisect_right(sums, self.random() * total, 0, size - 1)] for _ in range(k)]

    def uniform(self, a: float, b: float) -> float:
        return a + (b - a) * self.random()

    def expovariate(self, lambd: float) -> float:
        return -math.log(1.0 - self.random()) / lambd

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        """By Box and Muller's method, which gives two numbers at a time."""
        deviate, self.gauss_next = self.gauss_next, None
        if deviate is None:
            angle = self.random() * math.tau
            radius = math.sqrt(-2.0 * math.log(1.0 - self.random()))
            deviate, self.gauss_next = math.cos(angle) * radius, math.sin(angle) * radius
        return mu + deviate * sigma

    def normalvariate(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        """By Kinderman and Monahan's ratio of uniforms."""
        scale = 4 * math.exp(-0.5) / math.sqrt(2.0)
        while True:
            across, down = self.random() - 0.5, 1.0 - self.random()
            deviate = scale * across / down
            if deviate * deviate / 4.0 <= -math.log(down):
                return mu + deviate * sigma

    def lognormvariate(self, mu: float, sigma: float) -> float:
        return math.exp(self.normalvariate(mu, sigma))

    def paretovariate(self, alpha: float) -> float:
        return (1.0 - self.random()) ** (-1.0 / alpha)

    def weibullvariate(self, alpha: float, beta: float) -> float:
        return alpha * (-math.log(1.0 - self.random())) ** (1.0 / beta)

    def triangular(self, low: float = 0.0, high: float = 1.0, mode: float | None = None) -> float:
        drawn = self.random()
        if mode is not None and low == high:
            return low
        peak = 0.5 if mode is None else (mode - low) / (high - low)
        if drawn > peak:
            return high + (low - high) * math.sqrt((1.0 - drawn) * (1.0 - peak))
        return low + (high - low) * math.sqrt(drawn * peak)

    def _wide_gamma(self, shape: float) -> float:
        """By Cheng's method, for a shape above 1."""
        spread = math.sqrt(2.0 * shape - 1.0)
        while True:
            first = self.random()
            if 1e-7 < first < 0.9999999:
                logit = math.log(first / (1.0 - first)) / spread
                deviate, height = shape * math.exp(logit), first * first * (1.0 - self.random())
                bound = shape - math.log(4.0) + (shape + spread) * logit - deviate
                if bound + (1.0 + math.log(4.5)) - 4.5 * height >= 0.0 or bound >= math.log(height):
                    return deviate

    def _narrow_gamma(self, shape: float) -> float:
        """By Ahrens and Dieter's method, for a shape below 1."""
        area = (math.e + shape) / math.e
        while True:
            point = area * self.random()
            deviate = point ** (1.0 / shape) if point <= 1.0 else -math.log((area - point) / shape)
            if self.random() <= (math.exp(-deviate) if point <= 1.0 else deviate ** (shape - 1.0)):
                return deviate

    def gammavariate(self, alpha: float, beta: float) -> float:
        if alpha <= 0.0 or beta <= 0.0:
            raise ValueError("gammavariate: alpha and beta must be > 0.0")
        if alpha == 1.0:
            return self.expovariate(1.0) * beta
        return (self._wide_gamma(alpha) if alpha > 1.0 else self._narrow_gamma(alpha)) * beta

    def betavariate(self, alpha: float, beta: float) -> float:
        part = self.gammavariate(alpha, 1.0)
        return part and part / (part + self.gammavariate(beta, 1.0))


_shared = Random()
betavariate = _shared.betavariate
choice = _shared.choice
choices = _shared.choices
expovariate = _shared.expovariate
gammavariate = _shared.gammavariate
gauss = _shared.gauss
getrandbits = _shared.getrandbits
getstate = _shared.getstate
lognormvariate = _shared.lognormvariate
normalvariate = _shared.normalvariate
paretovariate = _shared.paretovariate
randbytes = _shared.randbytes
randint = _shared.randint
random = _shared.random
randrange = _shared.randrange
sample = _shared.sample
seed = _shared.seed
setstate = _shared.setstate
shuffle = _shared.shuffle
triangular = _shared.triangular
uniform = _shared.uniform
weibullvariate = _shared.weibullvariate

__all__ = ["Random", *[name for name in dir(Random) if name[0] != "_"]]  # noqa: PLE0604
