def fields(line):
    current, quoted = [], False
    for c in line + ",":
        if c == '"':
            quoted = not quoted
        elif c == "," and not quoted:
            yield "".join(current)
            current.clear()
        else:
            current.append(c)

DATA = 'item,count,price\n"nuts, salted",3,2.50\ntea,1200,1.15\n"nuts, salted",1,2.75'
header, *rows = (list(fields(line)) for line in DATA.splitlines())
totals = {}
for row in (dict(zip(header, r)) for r in rows):
    totals[row["item"]] = totals.get(row["item"], 0) + int(row["count"]) * float(row["price"])
for item, total in totals.items():
    print(f"{item:.<16}{total:>10,.2f}")
