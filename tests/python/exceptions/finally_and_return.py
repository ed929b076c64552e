def keeps_value():
    x = 1
    try:
        return x
    finally:
        x = 2

def overrides():
    try:
        raise ValueError
    finally:
        return "swallowed"

def nested():
    try:
        try:
            return "inner"
        finally:
            print("first")
    finally:
        print("second")

print(keeps_value(), overrides(), nested())
