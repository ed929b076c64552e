class Temperature:
    _degrees = 0
    @property
    def degrees(self):
        return self._degrees
    @degrees.setter
    def degrees(self, value):
        print("set", value)
        self._degrees = max(value, -273)
    @degrees.deleter
    def degrees(self):
        del self._degrees

t = Temperature()
t.degrees = -500
t.degrees += 3
print(t.degrees)
del t.degrees
print(t.degrees)
