def order(needs):
    done, active = [], []
    def visit(target):
        if target in active:
            raise ValueError(" -> ".join(active + [target]))
        if target not in done:
            active.append(target)
            for other in needs.get(target, ()):
                visit(other)
            done.append(active.pop())
    for target in needs:
        visit(target)
    return done

needs = {"app": ["ui", "db"], "ui": ["core"], "db": ["core", "log"]}
print(order(needs))
try:
    order(needs | {"log": ["app"]})
except ValueError as e:
    print("cycle:", e)
