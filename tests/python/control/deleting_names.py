def local(drop):
    x = 1
    if drop:
        del x
    return x

g = local(False)
del g
for action in (lambda: local(True), lambda: g):
    try:
        action()
    except NameError as e:
        print(repr(e))
