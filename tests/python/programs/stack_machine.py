class Machine:
    def __init__(self):
        self.stack, self.names, self.pc = [], {}, 0
    def op_push(self, n): self.stack.append(int(n))
    def op_load(self, name): self.stack.append(self.names[name])
    def op_store(self, name): self.names[name] = self.stack.pop()
    def op_add(self): self.stack.append(self.stack.pop() + self.stack.pop())
    def op_mul(self): self.stack.append(self.stack.pop() * self.stack.pop())
    def op_jnz(self, target):
        if self.stack.pop():
            self.pc = int(target)
    def run(self, source):
        code = [line.split() for line in source.split(";")]
        while self.pc < len(code):
            op, *args = code[self.pc]
            self.pc += 1
            getattr(self, "op_" + op)(*args)
        return self.stack, self.names

print(Machine().run("push 22;store n;push 1;load n;mul;load n;push -1;add;store n;load n;jnz 3"))
