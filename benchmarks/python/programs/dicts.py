"""An inverted index, a graph search and a table of counts."""

from collections import Counter, defaultdict, deque


def numbers(count, seed):
    made = []
    for _ in range(count):
        seed = (seed * 1103515245 + 12345) % 2147483648
        made.append(seed >> 8)
    return made


def index(documents):
    postings = defaultdict(list)
    for number, words in enumerate(documents):
        counts = {}
        for word in words:
            counts[word] = counts.get(word, 0) + 1
        for word, count in counts.items():
            postings[word].append((number, count))
    return postings


def distances(side):
    found, queue = {(0, 0): 0}, deque([(0, 0)])
    while queue:
        x, y = here = queue.popleft()
        for there in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
            if 0 <= there[0] < side and 0 <= there[1] < side and there not in found:
                if (there[0] * 7 + there[1] * 13) % 11:
                    found[there] = found[here] + 1
                    queue.append(there)
    return found


vocabulary = [f"word{n}" for n in range(3000)]
documents = [[vocabulary[n % 3000 * (n % 7) // 7] for n in numbers(300, seed)] for seed in range(500)]
for _ in range(12):
    postings = index(documents)
    lengths = Counter(len(entries) for entries in postings.values())
    print(len(postings), lengths.most_common(2), max(distances(250).values()))
