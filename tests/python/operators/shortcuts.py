import math

first = kept = [1]
first += [2]
first = first + first
print(first, kept, [] + [], () + (), (1,) + (), list(range(9)) + list(range(9)), first.pop(), first)

huge, wide = 7**60, 1 << 70
print([huge * it for it in (-3, 0, 1, True)], -2 * huge, -huge * -(2**49))
print(huge > wide, -huge < 1 < wide, wide == 1 << 70, huge != huge + 0, wide >= 1.5)

for numbers in (
    [],
    [-0.0],
    [0.1] * 10,
    [1e100, 1.0, -1e100, 1e-100],
    [2.0**53, 1.0, 2.0**-100],
    [2.0**53, 1.0, -(2.0**-100)],
    [2.0**53 + 2, 1.0],
    [2.0**53, -0.5, -(2.0**-54)],
    [1e16, 1.0, 1e-16],
    [1.0, -1.0, 5e-324],
    [(-1) ** n * 1.7 ** (n * 37 % 101) for n in range(200)],
):
    print(math.fsum(numbers), math.fsum(-it for it in numbers))
