def use(x):
    for action in (lambda: x(), lambda: x[0], lambda: len(x), lambda: list(x), lambda: next(x)):
        try:
            action()
        except TypeError as e:
            print(e)

class Plain:
    pass

for value in (None, 5, Plain()):
    use(value)
