import random

random.seed(5)
deck = list(range(12))
random.shuffle(deck)
print(deck, random.choice(deck), random.choice("abc"))
print(random.sample(deck, 4), random.sample(range(1000), 4))
print(random.choices("abc", k=5))
print(random.choices("abc", weights=[8, 1, 1], k=8))
try:
    random.choice([])
except IndexError as e:
    print(e)
