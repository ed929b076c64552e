import copy
import random

for seed in ("text", b"", 3):
    random.seed(seed)
    print(random.triangular(), random.triangular(0, 5, 4), random.lognormvariate(0, 1))
    print([random.gammavariate(shape, 2) for shape in (0.3, 0.9, 1, 2, 9)], random.betavariate(2, 3))
    print(random.paretovariate(2), random.weibullvariate(1, 2), random.randbytes(5))
    print(random.sample("ab", counts=[4, 2], k=5), random.randrange(10**20))


class Steps(random.Random):
    state = 0.0

    def random(self):
        self.state = (self.state + 0.37) % 1
        return self.state


print(Steps().sample(range(10), 3))
twister = random.Random(1)
print(copy.deepcopy(twister).random() == twister.random())
