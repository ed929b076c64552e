for text in ("1.5", " -2e3 ", ".5", "5.", "1_0.2", "-Infinity", "NaN", "1e999", "1e-999"):
    print(float(text))
for text in ("", "e5", "1,5", "1e", "0x10", "_1"):
    try:
        float(text)
    except ValueError as e:
        print(e)
print(float())
print(float(7))
print(float("0." + "3" * 40))
