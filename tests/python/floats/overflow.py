def attempt(action):
    try:
        print(action())
    except OverflowError as e:
        print("OverflowError", e)

attempt(lambda: float(10**400))
attempt(lambda: 10**400 + 0.5)
attempt(lambda: 10**400 / 3)
attempt(lambda: 10.0**400)
attempt(lambda: 1e200 * 1e200)
attempt(lambda: int(-1e30))
