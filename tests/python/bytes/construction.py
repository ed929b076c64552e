print(bytes(), bytes(3))
print(bytes([72, 105]), bytes(range(3)))
print(bytes("é", "utf-8"))
print(bytes.fromhex("de ad BE ef"))
print(b"\x01\xab".hex(), b"abc".hex(":"))
for source in ([256], "text", -1):
    try:
        bytes(source)
    except (ValueError, TypeError) as e:
        print(repr(e))
