for thing in ("text", 5, int):
    try:
        raise thing
    except TypeError as e:
        print(e)
try:
    try:
        raise ValueError
    except int:
        pass
except TypeError as e:
    print(e)
