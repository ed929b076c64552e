def again():
    raise

try:
    try:
        raise KeyError("first")
    except KeyError:
        try:
            raise ValueError("second")
        except ValueError:
            pass
        again()
except Exception as e:
    print(repr(e))
try:
    again()
except RuntimeError as e:
    print(e)
