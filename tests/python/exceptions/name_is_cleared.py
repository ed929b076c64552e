def handle():
    e = "before"
    try:
        raise ValueError("kept")
    except ValueError as e:
        saved = e
    print(saved)
    return e

try:
    handle()
except UnboundLocalError as error:
    print(error)
