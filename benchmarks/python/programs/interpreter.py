"""A tokenizer, a parser and a tree-walking interpreter."""

class Token:
    __slots__ = ("kind", "value", "line")
    def __init__(self, kind, value, line):
        self.kind, self.value, self.line = kind, value, line
    def __repr__(self):
        return "Token(%s, %r)" % (self.kind, self.value)

KEYWORDS = {"let", "fn", "if", "else", "while", "return", "print"}
def tokenize(src):
    i, line = 0, 1
    while i < len(src):
        c = src[i]
        if c in " \t\n":
            line += c == "\n"; i += 1
        elif c.isdigit():
            j = i
            while src[j].isdigit(): j += 1
            yield Token("num", int(src[i:j]), line); i = j
        elif c.isalpha() or c == "_":
            j = i
            while src[j].isalnum() or src[j] == "_": j += 1
            w = src[i:j]
            yield Token(w if w in KEYWORDS else "id", w, line); i = j
        elif src[i:i+2] in ("==", "<=", ">=", "!="):
            yield Token(src[i:i+2], None, line); i += 2
        elif c in "+-*/%<>=(){},;":
            yield Token(c, None, line); i += 1
        else:
            raise SyntaxError(f"unexpected {c!r} on line {line}")
    yield Token("eof", None, line)

class Node:
    def accept(self, visitor):
        return getattr(visitor, "visit_" + type(self).__name__)(self)
def node(name, *fields):
    def __init__(self, *values):
        for f, v in zip(fields, values):
            setattr(self, f, v)
    return type(name, (Node,), {"__init__": __init__})
Num, Var, Bin, Call = node("Num", "v"), node("Var", "name"), node("Bin", "op", "l", "r"), node("Call", "f", "args")
Let, Set, If, While = node("Let", "name", "e"), node("Set", "name", "e"), node("If", "c", "a", "b"), node("While", "c", "body")
Fn, Ret, Print, Block = node("Fn", "name", "params", "body"), node("Ret", "e"), node("Print", "e"), node("Block", "body")

class Parser:
    LEVELS = [("==", "!=", "<", ">", "<=", ">="), ("+", "-"), ("*", "/", "%")]
    def __init__(self, src):
        self.toks = list(tokenize(src)); self.pos = 0
    @property
    def cur(self): return self.toks[self.pos]
    def match(self, *kinds):
        if self.cur.kind in kinds:
            self.pos += 1
            return self.toks[self.pos - 1]
    def expect(self, kind):
        if (t := self.match(kind)) is None:
            raise SyntaxError("expected {} but got {} on line {.line}".format(kind, self.cur, self.cur))
        return t
    def block(self, end="}"):
        body = []
        while not self.match(end): body.append(self.stmt())
        return Block(body)
    def braces(self):
        self.expect("{"); return self.block()
    def stmt(self):
        if self.match("fn"):
            name = self.expect("id").value; self.expect("("); ps = []
            while not self.match(")"):
                ps.append(self.expect("id").value); self.match(",")
            return Fn(name, ps, self.braces())
        if self.match("if"): return If(self.expr(), self.braces(), self.braces() if self.match("else") else None)
        if self.match("while"): return While(self.expr(), self.braces())
        if self.match("return"): s = Ret(self.expr())
        elif self.match("print"): s = Print(self.expr())
        else:
            cls = Let if self.match("let") else Set
            name = self.expect("id").value; self.expect("="); s = cls(name, self.expr())
        self.expect(";")
        return s
    def expr(self, level=0):
        if level == 3: return self.atom()
        left = self.expr(level + 1)
        while t := self.match(*self.LEVELS[level]): left = Bin(t.kind, left, self.expr(level + 1))
        return left
    def atom(self):
        if t := self.match("num"): return Num(t.value)
        if self.match("("):
            e = self.expr(); self.expect(")"); return e
        v = Var(self.expect("id").value)
        if self.match("("):
            args = []
            while not self.match(")"):
                args.append(self.expr()); self.match(",")
            return Call(v, args)
        return v

class Return(Exception):
    def __init__(self, value): self.value = value
class Env(dict):
    def __init__(self, parent=None, items=()):
        super().__init__(items); self.parent = parent
    def find(self, name):
        env = self
        while env is not None:
            if name in env: return env
            env = env.parent
        raise NameError(name)
import operator as op
OPS = {"+": op.add, "-": op.sub, "*": op.mul, "/": op.floordiv, "%": op.mod, "<": op.lt, ">": op.gt, "==": op.eq, "!=": op.ne, "<=": op.le, ">=": op.ge}
class Interp:
    def __init__(self): self.env = Env()
    def visit_Num(self, n): return n.v
    def visit_Var(self, n): return self.env.find(n.name)[n.name]
    def visit_Bin(self, n): return OPS[n.op](n.l.accept(self), n.r.accept(self))
    def visit_Let(self, n): self.env[n.name] = n.e.accept(self)
    def visit_Set(self, n): self.env.find(n.name)[n.name] = n.e.accept(self)
    def visit_Print(self, n): print(n.e.accept(self))
    def visit_Fn(self, n): self.env[n.name] = (n, self.env)
    def visit_Ret(self, n): raise Return(n.e.accept(self))
    def visit_Block(self, n):
        for s in n.body: s.accept(self)
    def visit_If(self, n):
        if n.c.accept(self): n.a.accept(self)
        elif n.b: n.b.accept(self)
    def visit_While(self, n):
        while n.c.accept(self): n.body.accept(self)
    def visit_Call(self, n):
        fn, env = n.f.accept(self)
        saved, self.env = self.env, Env(env, zip(fn.params, [a.accept(self) for a in n.args]))
        try:
            fn.body.accept(self)
        except Return as r:
            return r.value
        finally:
            self.env = saved
SRC = """fn fib(n) { if n < 2 { return n; } return fib(n - 1) + fib(n - 2); }
print fib(21); let i = 0; let s = 0;
while i < 60000 { if i % 3 == 0 { s = s + i * i; } else { s = s - 1; } i = i + 1; }
print s; """
for _ in range(300): tree = Parser(SRC).block("eof")
tree.accept(Interp())
for bad in ("let x = ; ", "x = 1 $ ", "print y; "):
    try: Parser(bad).block("eof").accept(Interp())
    except (SyntaxError, NameError) as e: print(type(e).__name__, e)
