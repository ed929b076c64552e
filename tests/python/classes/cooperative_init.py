class Named:
    def __init__(self, name, **rest):
        super().__init__(**rest)
        self.name = name

class Aged:
    def __init__(self, age=0, **rest):
        super().__init__(**rest)
        self.age = age

class Person(Named, Aged):
    pass

p = Person(age=3, name="al")
print(p.name, p.age)
try:
    Person(name="bo", height=2)
except TypeError as e:
    print(e)
