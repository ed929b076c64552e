from math import sqrt

class Planet:
    __slots__ = ("x", "y", "vx", "vy")
    def __init__(self):
        self.x, self.y, self.vx, self.vy = 1.0, 0.0, 0.0, 1.1
    def advance(self, dt):
        r = sqrt(self.x * self.x + self.y * self.y)
        pull = dt / (r * r * r)
        self.vx -= self.x * pull
        self.vy -= self.y * pull
        self.x += self.vx * dt
        self.y += self.vy * dt

p = Planet()
for tick in range(300):
    p.advance(0.03)
    if tick % 60 == 0:
        print(tick, p.x, p.y)
