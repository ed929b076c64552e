def none(): pass
def three(a, b, c): pass
def optional(a, b=1): pass

calls = [(none, 1), (three, 0), (three, 1), (three, 2), (three, 4), (optional, 3)]
for function, count in calls:
    try:
        function(*range(count))
    except TypeError as e:
        print(e)
