def pairs():
    out = []
    for i, (a, b) in enumerate(zip("ab", "cd")):
        out.append((i, a, b))
    return out

print(pairs())
real_zip, real_enumerate = zip, enumerate
zip = lambda a, b: real_zip(b, a)
print(pairs())
enumerate = lambda items: real_enumerate(items, 10)
print(pairs())
