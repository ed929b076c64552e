class Empty:
    def no_self():
        pass

class Needs:
    def __init__(self, a):
        return a

for action in (lambda: Empty(1), Needs, lambda: Needs(1), Empty().no_self, lambda: Empty.x):
    try:
        action()
    except (TypeError, AttributeError) as e:
        print(repr(e))
