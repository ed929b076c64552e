import random
from collections import defaultdict

words = "the cat sat on the mat and the dog sat by the cat on the step and the".split()
follows = defaultdict(list)
for a, b in zip(words, words[1:]):
    follows[a].append(b)
random.seed(8)
for _ in range(3):
    sentence = ["the"]
    while len(sentence) < 9:
        sentence.append(random.choice(follows[sentence[-1]]))
    print(" ".join(sentence).capitalize() + ".")
