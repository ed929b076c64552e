items = list(range(6))
bounds = (None, -9, -2, 0, 3, 9)
for step in (None, 2, -1, -3):
    for start in bounds:
        print([items[start:stop:step] for stop in bounds])
print(items[-2**70:2**70])
try:
    items[::0]
except ValueError as e:
    print(e)
