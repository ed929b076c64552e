def progress(values):
    total, stage = 0.0, "start"
    try:
        for i, v in enumerate(values):
            stage = "dividing"
            total += 1 / v
            stage = "indexing"
            total += values[i + 1]
    except (ZeroDivisionError, IndexError):
        return i, stage, total

print(progress([1, 2, 0, 4]))
print(progress([1, 2, 4]))
