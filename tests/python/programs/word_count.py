from collections import Counter

TEXT = """The river ran past the mill, and the mill ran all day.
When the river froze, the mill stood still; the miller slept all day."""

with open("story.txt", "w") as f:
    f.write(TEXT)
counts = Counter()
with open("story.txt") as f:
    for line in f:
        counts.update(word.strip(".,;").lower() for word in line.split())
for word, n in sorted(counts.items(), key=lambda p: (-p[1], p[0]))[:6]:
    print(f"{word:<8}{n:>3} {'#' * n}")
