class Physics:
    gravity = 10

class Moon(Physics):
    pass

def fall(world):
    speed = 0
    for tick in range(100):
        speed += world.gravity
        if tick == 50: Physics.gravity = 9.75
        if tick == 70: setattr(Moon, "grav" + "ity", 1.5)
        if tick == 90: world.gravity = 0
    return speed

print(fall(Moon()), fall(Moon()), fall(Physics()))
