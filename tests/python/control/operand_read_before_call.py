x = 1

def bump():
    global x
    x += 10
    return x

print(x + bump(), bump() + x)
x += bump()
print(x, [x, bump(), x])
