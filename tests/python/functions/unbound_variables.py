count = 0
def shadow():
    count += 1

def too_early():
    read = lambda: value
    read()
    value = 1

for f in (shadow, too_early):
    try:
        f()
    except NameError as e:
        print(repr(e))
