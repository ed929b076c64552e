import _settings

def run():
    return sum(_settings.charge(i) for i in range(50))

print(run())
_settings.RATE = 0.5
print(run())
setattr(_settings, "fee", lambda: 3)
print(run())
