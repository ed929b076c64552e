registry = {}

def register(cls):
    registry[cls.__name__.lower()] = cls
    cls.describe = lambda self: "a " + type(self).__name__
    return cls

@register
class Circle: pass

@register
class Square: pass

for name, cls in registry.items():
    print(name, cls().describe())
