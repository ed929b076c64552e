i = 0
while True:
    i += 1
    if i == 2:
        continue
    for j in range(5):
        if j == i:
            break
        print(i, j)
    else:
        break
print("end", i, j)
