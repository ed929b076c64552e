def days_in(year, month):
    leap = year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
    return 28 + leap if month == 2 else 30 if month in (4, 6, 9, 11) else 31

def show(year, month):
    before = year - 1
    days = before * 365 + before // 4 - before // 100 + before // 400
    days += sum(days_in(year, m) for m in range(1, month))
    cells = ["  "] * (days % 7) + ["%2d" % d for d in range(1, days_in(year, month) + 1)]
    print(f"{year}-{month:02}\nMo Tu We Th Fr Sa Su")
    for i in range(0, len(cells), 7):
        print(*cells[i:i + 7])

show(2000, 2)
show(1900, 2)
