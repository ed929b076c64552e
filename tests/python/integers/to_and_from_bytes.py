print((1024).to_bytes(2, "big"), (1024).to_bytes(4, "little"))
print((-2).to_bytes(2, "big", signed=True))
print((2**64).to_bytes(9, "big").hex())
print(int.from_bytes(b"\x01\x02", "little"))
print(int.from_bytes(b"\xff" * 8, "big"), int.from_bytes(b"\xff", "big", signed=True))
for n in (256, -1):
    try:
        n.to_bytes(1, "big")
    except OverflowError as e:
        print(e)
