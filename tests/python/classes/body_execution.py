size = "global"

class Config:
    print("body sees", size)
    size = 2
    table = []
    for i in range(size):
        table.append(i * i)
    if size > 1:
        def kind(self):
            return size
    del i

print(Config.table, Config().kind(), hasattr(Config, "i"))
