class Version:
    def __init__(self, text):
        self.parts = [int(p) for p in text.split(".")]
    def __lt__(self, other):
        return self.parts < other.parts
    def __repr__(self):
        return ".".join(map(str, self.parts))

versions = [Version(v) for v in ("1.10", "1.2", "0.9.9")]
print(sorted(versions), max(versions), versions[0] > versions[1])
try:
    versions[0] <= versions[1]
except TypeError as e:
    print(e)
