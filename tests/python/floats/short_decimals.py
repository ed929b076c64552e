import random

random.seed(5)
numbers = [0.5, 1.5, 2.5, 0.125, 0.375, 1e-4, 9.9999e-5, 1e13, 99999999999999.9, 1e14, 0.0, 0.045]
numbers += [2.0**51 + 0.5, 1e-22, 9.999999999999998, 0.1 + 0.2, 5e-324, 1.005, 100.0, 0.00012345]
numbers += [round(random.random() * 10 ** random.randrange(-3, 13), n % 9) for n in range(40)]
for number in numbers:
    print(number, f"{number:.0f} {-number:.1f} {number:.2f} {number:#.0f} {number:09.3f} {number:.19f}")
print("%s %d %d %d %5d %05d" % ((1,), -3, 2.7, True, 4, 5), "%(a)d%(b)s" % {"a": 1.5, "b": None})
