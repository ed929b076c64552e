import _shapes

def main():
    print(_shapes.square(3), _shapes.Circle().area(2))
    print(_shapes.__name__, _shapes.__doc__)
    print(_shapes.Circle, _shapes.square.__module__)
    print(getattr(_shapes, "PI"), hasattr(_shapes, "cube"))

if __name__ == "__main__":
    main()
