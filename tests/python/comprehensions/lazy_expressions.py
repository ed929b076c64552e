source = [1, 2, 3]
factor = 2
scaled = (x * factor for x in source)
source = [100]
factor = 10
print(next(scaled), list(scaled), list(scaled))
try:
    (x for x in factor)
except TypeError as e:
    print(e)
