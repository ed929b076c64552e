class Sized:
    def __len__(self):
        return 0

class Yes(Sized):
    def __bool__(self):
        return True

for v in (0, 0.0, "", b"", [], (), {}, set(), None, Sized(), Yes(), "0", [0], 2**64):
    print("true" if v else "false", not v)
