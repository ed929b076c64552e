class Body:
    def __init__(self):
        self.x = 0.0

def advance(a, b):
    for i in range(100):
        a.x += 1
        if i == 90:
            b.x = 7
    return a.x, b.x

one = Body()
print(advance(Body(), Body()))
print(advance(one, one))
