for i in range(4):
    try:
        if i == 0:
            continue
        if i == 2:
            break
        print("body", i)
    finally:
        print("finally", i)
for i in range(2):
    try:
        raise KeyError(i)
    finally:
        continue
print("done", i)
