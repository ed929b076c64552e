def guarded(n):
    try:
        yield n
    except KeyError:
        print("caught")
    finally:
        print("end", n)


for make in (guarded, guarded):
    print(list(make(1)))
    started = make(2)
    print(next(started))
    try:
        started.throw(KeyError())
    except StopIteration:
        print("stopped")
