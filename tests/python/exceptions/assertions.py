def message():
    print("message built")
    return "too small"

assert 2 > 1, message()
for check in range(2):
    try:
        assert check
        assert check > 5, message()
    except AssertionError as e:
        print(repr(e))
