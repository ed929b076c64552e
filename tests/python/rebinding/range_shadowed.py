def total():
    result = 0
    for i in range(100):
        result += i
    return result

print(total())
range = lambda n: [0.5, n]
print(total())
del range
print(total())
