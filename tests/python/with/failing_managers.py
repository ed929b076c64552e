class Fails:
    def __init__(self, where):
        self.where = where
    def __enter__(self):
        if self.where == "enter":
            raise OSError("in enter")
    def __exit__(self, kind, value, traceback):
        print("exit of", self.where, "sees", value)
        if self.where == "exit":
            raise OSError("in exit")

for where in ("enter", "exit"):
    try:
        with Fails("outer"), Fails(where):
            raise KeyError("body")
    except OSError as e:
        print(e, repr(e.__context__))
