def sturdy():
    while True:
        try:
            yield "ready"
        except ValueError as e:
            yield f"handled {e}"

g = sturdy()
print(next(g), g.throw(ValueError("one")), next(g))
for target in (g, sturdy()):
    try:
        target.throw(KeyError("two"))
    except KeyError as e:
        print(e, list(target))
