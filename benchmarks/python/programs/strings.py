"""Writing, splitting, scanning and rewriting lines of text."""


def write(count):
    names = ["ada", "grace", "edsger", "barbara", "donald"]
    return "\n".join(
        f"{n:05d}, {names[n % 5].title()} {names[n * n % 5]}, {n * 0.37:.2f}, tag{n % 17} + (x{n % 3} * 42)"
        for n in range(count)
    )


def tokens(text):
    found, at = [], 0
    while at < len(text):
        letter = text[at]
        if letter.isalnum():
            start = at
            while at < len(text) and text[at].isalnum():
                at += 1
            found.append(text[start:at])
        else:
            if letter != " ":
                found.append(letter)
            at += 1
    return found


def rewrite(text):
    report = ""
    for line in text.splitlines():
        number, name, amount, formula = [field.strip() for field in line.split(",")]
        if name.lower().startswith(("a", "b")) or "tag3" in formula:
            name = name.upper().replace(" ", "_")
        report += "%s=%d;%s;%s\n" % (name, int(number), str(float(amount)), "|".join(tokens(formula)))
    return report


for _ in range(12):
    report = rewrite(write(20000))
    print(len(report), sum(ord(letter) for letter in report[:50000]), report.count("_"))
