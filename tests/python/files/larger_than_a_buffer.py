with open("table.txt", "w", encoding="utf-8") as f:
    for i in range(300):
        f.write(f"{i},{'€' * 40}\n")
total = width = 0
with open("table.txt", encoding="utf-8") as f:
    for line in f:
        number, filler = line.split(",")
        total += int(number)
        width += len(filler)
print(total, width)
