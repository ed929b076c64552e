def true(a, b): return a / b
def floor(a, b): return a // b
def modulo(a, b): return a % b

for operation in (true, floor, modulo, divmod):
    for a, b in ((1, 0), (2**70, 0), (1.0, 0), (1, -0.0)):
        try:
            operation(a, b)
        except ZeroDivisionError as e:
            print(e)
