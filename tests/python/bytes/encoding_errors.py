for data in (b"\xff", b"ab\xc3", b"\xc3("):
    try:
        data.decode()
    except UnicodeDecodeError as e:
        print(e)
try:
    "café".encode("ascii")
except UnicodeEncodeError as e:
    print(e)
    print(isinstance(e, ValueError))
