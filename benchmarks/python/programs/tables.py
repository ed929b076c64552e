"""Groups, filters and formats the rows of a table."""

import random, itertools as it, bisect, math
random.seed(4)
CITIES = ["Oslo", "Lima", "Pune", "Kyiv", "Cork", "Nara"]
rows = [{"id": i, "city": random.choice(CITIES), "product": "P%03d" % random.randrange(200), "qty": random.randint(1, 20), "price": round(random.uniform(1, 99), 2)} for i in range(30000)]
def to_csv(rows):
    yield ",".join(rows[0])
    for r in rows: yield ",".join(map(str, r.values()))
def from_csv(lines):
    header = next(lines).split(",")
    for line in lines:
        r = dict(zip(header, line.split(",")))
        yield {**r, "id": int(r["id"]), "qty": int(r["qty"]), "price": float(r["price"])}
def where(rows, **conds): return (r for r in rows if all(r[k] == v for k, v in conds.items()))
def chunks(xs, n):
    xs = iter(xs)
    while c := list(it.islice(xs, n)): yield c
def dumps(v):
    if isinstance(v, dict): return "{" + ", ".join(f"{dumps(k)}: {dumps(x)}" for k, x in v.items()) + "}"
    if isinstance(v, (list, tuple)): return "[%s]" % ", ".join(dumps(x) for x in v)
    if isinstance(v, str): return '"' + v.replace('"', '\\"') + '"'
    return repr(v)
for _ in range(2):
    back = list(from_csv(to_csv(rows)))
    assert back == rows
    for r in back: r["total"] = round(r["qty"] * r["price"], 2)
    back.sort(key=lambda r: (r["city"], r["product"], -r["total"]))
    for city, g in it.groupby(back, key=lambda r: r["city"]):
        xs = sorted(r["total"] for r in g)
        mean = sum(xs) / len(xs)
        sd = math.sqrt(sum((x - mean) ** 2 for x in xs) / len(xs))
        print("{:<6}{:>12,.2f}{:>9.3f}{:>6}".format(city, mean, sd, bisect.bisect(xs, mean)))
    print([sum(1 for _ in where(back, city=c, qty=3)) for c in CITIES])
    print(max(sum(r["qty"] for r in c) for c in chunks(back, 7)), len(dumps(back)), len(str(back)))
    print(len({(r["city"], r["product"]) for r in back}), list(it.accumulate(r["qty"] for r in back))[-1])
