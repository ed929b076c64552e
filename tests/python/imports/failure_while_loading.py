def load():
    try:
        import _failing
    except ValueError as e:
        print("failed:", e)
    else:
        print("loaded", _failing.__name__)

load()
load()
