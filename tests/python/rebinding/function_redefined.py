def version():
    return 1

def caller():
    return version()

old = version
print(caller())

def version():
    return 2

print(caller(), old())
for n in (3, 4):
    def version(n=n):
        return n
    print(caller())
