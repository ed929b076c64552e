x = "global"
def outer(x):
    def middle():
        def inner():
            nonlocal x
            x += "!"
        inner()
    def skip():
        global x
        return x
    middle()
    return x, skip()

print(outer("parameter"), x)
