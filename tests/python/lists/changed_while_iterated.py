queue = [1]
for n in queue:
    if n < 8:
        queue += [2 * n, 2 * n + 1]
print(queue)
for n in queue:
    queue.remove(n)
print(queue)
for i, n in enumerate(queue):
    print(i, n)
    queue.clear()
