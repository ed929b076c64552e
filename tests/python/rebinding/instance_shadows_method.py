class Worker:
    def act(self):
        return 1

def run(workers):
    return sum(w.act() for w in workers for _ in range(30))

workers = [Worker() for _ in range(3)]
print(run(workers))
workers[1].act = lambda: 100
print(run(workers))
del workers[1].act
print(run(workers))
