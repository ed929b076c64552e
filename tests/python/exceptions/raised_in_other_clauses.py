try:
    try:
        pass
    except ValueError:
        print("not for else")
    else:
        raise ValueError("from else")
except ValueError as e:
    print(e)
try:
    try:
        raise KeyError("lost")
    finally:
        raise IndexError("from finally")
except LookupError as e:
    print(repr(e), repr(e.__context__))
