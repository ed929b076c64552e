import math

def show(*values):
    print(*(f"{v:.12f}" for v in values))

show(math.sin(1), math.cos(1), math.tan(1))
show(math.asin(0.5), math.acos(0.5), math.atan(2), math.atan2(-1, -1))
show(math.sinh(1), math.cosh(1), math.tanh(1))
show(math.exp(2), math.log(10), math.log(8, 2), math.log(10**400))
show(math.log2(1024), math.log10(0.001), math.log1p(0.5), math.expm1(0.5))
show(math.hypot(3, 4), math.dist((0, 0, 0), (1, 2, 2)))
print(math.sqrt(2), math.pow(2, 10), math.degrees(math.pi), math.radians(90))
