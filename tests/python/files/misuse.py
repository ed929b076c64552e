f = open("data.txt", "w")
for action in (f.read, lambda: f.write(5)):
    try:
        action()
    except (OSError, TypeError) as e:
        print(e)
f.close()
try:
    f.write("late")
except ValueError as e:
    print(e)
