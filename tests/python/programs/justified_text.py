def lines(words, width):
    line = []
    for word in words:
        if len(" ".join(line + [word])) > width:
            gaps = max(len(line) - 1, 1)
            each, extra = divmod(width - sum(map(len, line)), gaps)
            yield "".join(w + " " * (each + (i < extra)) for i, w in enumerate(line))[:width]
            line = []
        line.append(word)
    yield " ".join(line).ljust(width)

text = "A rough stone is sawn, ground and polished until each facet returns the light it is given."
for line in lines(text.split(), 24):
    print(f"|{line}|")
