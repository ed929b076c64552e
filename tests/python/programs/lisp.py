def read(tokens):
    token = tokens.pop(0)
    if token != "(":
        return int(token) if token.isdigit() else token
    form = []
    while tokens[0] != ")":
        form.append(read(tokens))
    tokens.pop(0)
    return form

def run(x, env):
    if not isinstance(x, list):
        return env[x] if isinstance(x, str) else x
    head, *rest = x
    if head == "if":
        return run(rest[1] if run(rest[0], env) else rest[2], env)
    if head == "fn":
        return lambda *args: run(rest[1], {**env, **dict(zip(rest[0], args))})
    if head == "def":
        env[rest[0]] = run(rest[1], env)
        return rest[0]
    return run(head, env)(*[run(arg, env) for arg in rest])

env = {"*": lambda a, b: a * b, "-": lambda a, b: a - b}
for line in ("(def fact (fn (n) (if n (* n (fact (- n 1))) 1)))", "(fact 25)"):
    print(run(read(line.replace("(", "( ").replace(")", " )").split()), env))
