class Off:
    def toggle(self):
        self.__class__ = On
        return 0

class On:
    def toggle(self):
        self.flips += 1
        self.__class__ = Off
        return 1

switch = Off()
switch.flips = 0
print(sum(switch.toggle() for _ in range(101)), switch.flips, type(switch).__name__)
