def attempt(action):
    try:
        action()
    except Exception as e:
        print(type(e).__name__, e)

attempt(lambda: "%d" % "x")
attempt(lambda: "%s %s" % (1,))
attempt(lambda: "%s" % (1, 2))
attempt(lambda: "{} {}".format(1))
attempt(lambda: "{a}".format(b=1))
attempt(lambda: format(1.5, "d"))
attempt(lambda: format([], ">5"))
