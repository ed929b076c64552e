class Animal:
    def __init__(self, name):
        self.name = name
    def sound(self):
        return "..."
    def speak(self):
        return f"{self.name}: {self.sound()}"

class Dog(Animal):
    def sound(self):
        return "woof"

class Puppy(Dog):
    def __init__(self):
        super().__init__("pup")
    def sound(self):
        return Dog.sound(self) + "!"

for animal in (Animal("it"), Dog("rex"), Puppy()):
    print(animal.speak(), isinstance(animal, Dog))
