class Tag:
    def __init__(self, name):
        self.name = name
    def __enter__(self):
        print("open", self.name)
        return self.name, len(self.name)
    def __exit__(self, *error):
        print("close", self.name)

with Tag("a") as (name, size), Tag(name * 2) as second:
    print(name, size, second)
with (
    Tag("x"),
    Tag("y") as last,
):
    print(last)
