errors = [
    ValueError(),
    ValueError("text"),
    ValueError("text", 2),
    KeyError("text"),
    OSError(2, "missing"),
    StopIteration(5),
]
for e in errors:
    print(repr(e), repr(str(e)), e.args)
print(errors[4].errno, errors[4].strerror, errors[5].value)
