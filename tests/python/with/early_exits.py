class Guard:
    def __enter__(self):
        return self
    def __exit__(self, kind, value, traceback):
        print("released", kind)
        return True

def search():
    for i in range(5):
        with Guard():
            if i == 0:
                continue
            break
    with Guard():
        return i

print(search())
