class Base:
    def __init__(self):
        self.__secret = "base"
    def __reveal(self):
        return self.__secret
    def show(self):
        return self.__reveal()

class Child(Base):
    def __init__(self):
        super().__init__()
        self.__secret = "child"

c = Child()
print(c.show(), c._Child__secret, hasattr(c, "__secret"))
