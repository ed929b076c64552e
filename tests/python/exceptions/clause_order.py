def run(divisor):
    try:
        print("try")
        result = 1 / divisor
    except ZeroDivisionError:
        print("except")
    else:
        print("else", result)
    finally:
        print("finally")

run(2)
run(0)
try:
    run("x")
except TypeError:
    print("outer")
