from collections import deque

def producer(box):
    for n in range(4):
        box.append(n * n)
        yield f"made {n * n}"

def consumer(box, wanted):
    total = 0
    for _ in range(wanted):
        while not box:
            yield "waiting"
        total += box.popleft()
    return total

box = deque()
ready = deque([("consumer", consumer(box, 4)), ("producer", producer(box))])
while ready:
    name, task = ready.popleft()
    try:
        print(name, next(task))
        ready.append((name, task))
    except StopIteration as stop:
        print(name, "finished with", stop.value)
