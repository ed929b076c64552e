for action in (
    lambda: 1 + "a", lambda: "a" + 1, lambda: [1] + (2,),
    lambda: "a" * 1.5, lambda: None - 1, lambda: -"a",
    lambda: 1.5 & 1, lambda: None < 1, lambda: "a" ** 2,
    lambda: 1 in 2, lambda: 1 in "a",
):
    try:
        action()
    except TypeError as e:
        print(e)
