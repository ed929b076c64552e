limit = 3

def run():
    global limit
    total = 0
    try:
        for i in range(100):
            total += limit
            if i == 80:
                del limit
    except NameError as e:
        print(i, total, e)

run()
run()
