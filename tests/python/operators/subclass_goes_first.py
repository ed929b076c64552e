class Base:
    def __add__(self, other): return "Base.add"
    def __radd__(self, other): return "Base.radd"
    def __lt__(self, other): return "Base.lt"

class Overrides(Base):
    def __radd__(self, other): return "Overrides.radd"
    def __gt__(self, other): return "Overrides.gt"

class Inherits(Base):
    pass

print(Base() + Overrides(), Base() + Inherits())
print(Base() < Overrides(), Base() > Base())
