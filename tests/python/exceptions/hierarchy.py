kinds = [
    ZeroDivisionError, OverflowError, KeyError, IndexError,
    FileNotFoundError, PermissionError, RecursionError, NotImplementedError,
    UnboundLocalError, UnicodeDecodeError, ModuleNotFoundError,
    StopIteration, GeneratorExit, SystemExit, AssertionError,
    AttributeError, EOFError, MemoryError,
]
for kind in kinds:
    print(" < ".join(c.__name__ for c in kind.__mro__))
print(IOError is OSError)
