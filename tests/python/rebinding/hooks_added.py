class Plain:
    pass

def touch(p):
    for i in range(50):
        p.x = i
    return p.x, getattr(p, "y", "absent")

p = Plain()
print(touch(p))
Plain.__getattr__ = lambda self, name: name * 2
print(touch(p))
Plain.__setattr__ = lambda self, name, v: object.__setattr__(self, name, -v)
print(touch(p))
