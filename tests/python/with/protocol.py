class Resource:
    def __enter__(self):
        print("enter")
        return "handle"
    def __exit__(self, kind, value, traceback):
        print("exit", kind, value, traceback is None)

with Resource() as r:
    print(r)
try:
    with Resource():
        raise ValueError("bad")
except ValueError:
    print("propagated", r)
