for path, mode in (("absent.txt", "r"), ("absent/new.txt", "w"), (".", "r")):
    try:
        open(path, mode)
    except OSError as e:
        print(type(e).__name__, e)
        print(e.errno, e.strerror, e.filename)
try:
    open("absent.txt", "q")
except ValueError as e:
    print(e)
