def total(values):
    result = 0
    for i in range(len(values)):
        result += values[i]
    return result

values = list(range(100))
for replacement in (1, 2**64, 0.5, True, None):
    values[90] = replacement
    try:
        print(total(values))
    except TypeError as e:
        print(e)
floats = [0.5] * 4
floats[1] = 1
print(floats)
