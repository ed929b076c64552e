for count in (0, 1, 31, 62, 63, 64, 65, 130):
    print(1 << count, -3 << count)
    print(12345 >> count, -12345 >> count)
    print(2**100 >> count, (-2**100 - 1) >> count)
print(0 << 1000)
count = -1
try:
    print(1 << count)
except ValueError as e:
    print(e)
