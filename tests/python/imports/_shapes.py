"""Areas of shapes."""
__all__ = ["square", "Circle"]
PI = 3.14

def square(side):
    return side * side

class Circle:
    def area(self, radius):
        return PI * square(radius)

if __name__ == "__main__":
    print("run as a program")
