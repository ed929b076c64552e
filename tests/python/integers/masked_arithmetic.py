MASK = (1 << 64) - 1

def fnv(data):
    h = 0xCBF29CE484222325
    for byte in data:
        h = ((h ^ byte) * 0x100000001B3) & MASK
    return h

print(hex(fnv(b"")), hex(fnv(b"hello world")))
print(fnv(range(256)), (0 - 1) & MASK)
