chain = None
for i in range(2000):
    chain = (i, chain)
total = length = 0
while chain is not None:
    value, chain = chain
    total += value
    length += 1
print(length)
print(total)
