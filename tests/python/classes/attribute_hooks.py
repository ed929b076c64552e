class Proxy:
    def __init__(self, target):
        object.__setattr__(self, "target", target)
    def __getattr__(self, name):
        print("forward", name)
        return getattr(self.target, name)
    def __setattr__(self, name, value):
        super().__setattr__(name, value * 2)
    def __delattr__(self, name):
        print("keep", name)

p = Proxy([])
p.append(1)
p.n = 4
del p.n
print(p.target, p.n, hasattr(p, "nothing"))
