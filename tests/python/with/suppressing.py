class Ignore:
    def __init__(self, *kinds):
        self.kinds = kinds
    def __enter__(self):
        pass
    def __exit__(self, kind, value, traceback):
        return isinstance(value, self.kinds)

def lookup(d):
    with Ignore(LookupError):
        with Ignore(TypeError):
            return d["k"]
        return "inner"
    return "outer"

print(lookup({"k": 1}), lookup({}), lookup(None))
