"""Writes a log file, and reports on it."""

import random, sys
from collections import Counter, defaultdict, namedtuple
from itertools import groupby
from operator import itemgetter, attrgetter

Entry = namedtuple("Entry", ["ip", "user", "hour", "method", "path", "status", "size"])
PATHS = ["/", "/index.html", "/api/v1/users", "/api/v1/orders", "/static/app.js", "/static/style.css", "/login", "/search"]

class ParseError(ValueError):
    def __init__(self, lineno, line):
        super().__init__(f"line {lineno}: cannot parse {line!r}")
        self.lineno = lineno

def generate(path, n):
    rng = random.Random(7)
    with open(path, "w") as out:
        for i in range(n):
            if i % 997 == 0:
                out.write("garbage\n")
                continue
            ip = ".".join(str(rng.randint(1, 12)) for _ in range(3))
            print(ip, "-", rng.choice(["bob", "alice", "-", "carol"]), "[%02d:%02d]" % (i * 24 // n, i % 60),
                  '"{} {}?id={}"'.format(rng.choice(("GET", "GET", "POST")), rng.choice(PATHS), rng.randrange(100)),
                  rng.choices([200, 404, 500], [90, 8, 2])[0], int(rng.expovariate(1 / 3000)), file=out)

def parse(lines):
    for lineno, line in enumerate(lines, 1):
        try:
            head, request, tail = line.rstrip("\n").split('"')
        except ValueError:
            yield ParseError(lineno, line)
            continue
        ip, _, user, stamp = head.split()
        method, url = request.split(" ", 1)
        status, size = map(int, tail.split())
        yield Entry(ip, None if user == "-" else user, int(stamp[1:3]), method, url.partition("?")[0], status, size=size)

def report(path):
    by_status, by_path, users = Counter(), defaultdict(list), {}
    entries, errors = [], []
    with open(path) as f:
        for e in parse(f):
            if isinstance(e, Exception):
                errors.append(e)
                continue
            entries.append(e)
            by_status[e.status] += 1
            by_path[e.path].append(e.size)
            if e.user is not None:
                users.setdefault(e.user, set()).add(e.ip)
    print(len(entries), "entries,", len(errors), "errors; first:", errors[0])
    for status, n in sorted(by_status.items()):
        print(f"{status:>5} {n:>8,} {n / len(entries):7.2%}")
    for p, sizes in sorted(by_path.items(), key=lambda kv: -sum(kv[1])):
        sizes.sort()
        print(f"{p:<20.20}{sum(sizes):>14,d}{sizes[len(sizes) // 2]:>8}{round(sum(sizes) / len(sizes), 2):>12}")
    entries.sort(key=attrgetter("hour", "ip"))
    for hour, group in groupby(entries, key=attrgetter("hour")):
        ips = Counter(e.ip for e in group)
        if hour % 6 == 0:
            print(hour, ips.most_common(2))
    print(sorted(((u, len(s)) for u, s in users.items()), key=itemgetter(1, 0)))
    print(max(entries, key=lambda e: e.size)._asdict())

generate("access.log", 50000)
for _ in range(3):
    report("access.log")
