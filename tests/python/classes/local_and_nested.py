def make(factor):
    class Scaler:
        default = factor
        class Inner:
            pass
        def scale(self, x):
            return x * factor
    return Scaler

Two, Three = make(2), make(3)
print(Two().scale(5), Three().scale(5), Three.default)
print(Two is Three, isinstance(Two(), Three))
print(Two.Inner.__qualname__, Two)
