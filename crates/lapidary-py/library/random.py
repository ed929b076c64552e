"""Pseudo-random numbers. Each method draws from the generator as CPython's does."""

import _random
import math
from _bisect import bisect_right
from itertools import accumulate
from typing import Any


class Random(_random.Random):
    def __init__(self, x: Any = None) -> None:
        self.seed(x)

    def seed(self, a: Any = None) -> None:  # type: ignore[override]
        if not (a is None or isinstance(a, (int, float))):
            raise NotImplementedError("a seed that is not a number is not supported")
        _random.Random.seed(self, a)
        self.gauss_next: float | None = None

    def getstate(self) -> Any:
        return 3, _random.Random.getstate(self), self.gauss_next

    def setstate(self, state: Any) -> None:
        _, words, self.gauss_next = state
        _random.Random.setstate(self, words)

    def _below(self, limit: int) -> int:
        bits = limit.bit_length()
        while True:
            drawn = self.getrandbits(bits)
            if drawn < limit:
                return drawn

    def randrange(self, start: int, stop: int | None = None, step: int = 1) -> int:
        if stop is None:
            if step != 1:
                raise TypeError("Missing a non-None stop argument")
            if start <= 0:
                raise ValueError("empty range for randrange()")
            return self._below(start)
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

    def sample(self, population: Any, k: int) -> list[Any]:
        if isinstance(population, (dict, set, frozenset)):
            raise TypeError("Population must be a sequence.  For dicts or sets, use sorted(d).")
        size = len(population)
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


_shared = Random()
choice = _shared.choice
choices = _shared.choices
expovariate = _shared.expovariate
gauss = _shared.gauss
getrandbits = _shared.getrandbits
getstate = _shared.getstate
normalvariate = _shared.normalvariate
randint = _shared.randint
random = _shared.random
randrange = _shared.randrange
sample = _shared.sample
seed = _shared.seed
setstate = _shared.setstate
shuffle = _shared.shuffle
uniform = _shared.uniform
