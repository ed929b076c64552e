from io import StringIO

class ParseError(Exception):
    pass

def parse(stream):
    sections = {}
    for number, raw in enumerate(stream, 1):
        line = raw.partition(";")[0].strip()
        if line.startswith("["):
            section = sections.setdefault(line[1:-1], {})
        elif "=" in line:
            key, value = map(str.strip, line.split("=", 1))
            section[key] = int(value) if value.isdigit() else value
        elif line:
            raise ParseError(f"line {number}: cannot read {line!r}")
    return sections

for text in ("[window]\nwidth = 80 ; columns\n\n[user]\nname=a=b\n", "[a]\noops\n"):
    try:
        print(parse(StringIO(text)))
    except ParseError as e:
        print(e)
