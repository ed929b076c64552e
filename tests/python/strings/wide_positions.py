import random

random.seed(2)
texts = ["".join(random.choice("aé€😀Σ") for _ in range(20 + 9 * n)) for n in range(6)]
lists = [list(text) for text in texts]
for _ in range(600):
    which = random.randrange(6)
    text, letters = texts[which], lists[which]
    start, stop = random.randrange(-len(text), len(text)), random.randrange(len(text) + 1)
    assert text[start] == letters[start] and list(text[start:stop]) == letters[start:stop]
print([text.find("é", 11, 40) for text in texts], texts[1].lower(), texts[2].title(), b"a\xe9\0".upper())
print("a long first line\x0band é second one here\u2028third\r\nfourth, which is long".splitlines())
