from collections import defaultdict

groups = defaultdict(list)
for word in "ant bee ape bat cow".split():
    groups[word[0]].append(word)
print(groups)
print(groups.get("z"), "z" in groups, groups["z"], "z" in groups)
table = defaultdict(lambda: defaultdict(int))
table["a"]["x"] += 2
print({k: dict(v) for k, v in table.items()}, isinstance(table, dict))
