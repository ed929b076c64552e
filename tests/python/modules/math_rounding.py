import math

for x in (2.5, -2.5, -0.0, 7, 1e20):
    print(math.floor(x), math.ceil(x), math.trunc(x), math.fabs(x))
    print(math.modf(x), math.frexp(x))
print(math.fmod(-7, 3), math.copysign(3, -0.0))
print(math.ldexp(0.75, 4))
print(math.fsum([0.1] * 10), math.fsum([1e100, 1, -1e100]))
print(math.isclose(0.1 + 0.2, 0.3), math.isclose(0, 1e-12))
print(math.isclose(0, 1e-12, abs_tol=1e-9), math.isclose(100, 101, rel_tol=0.1))
