for s in ("hello wORLD", "it's 3rd-rate", "ÉCOLE", "straße", "ΟΔΟΣ", ""):
    print(s.upper(), s.lower())
    print(s.title(), s.capitalize())
    print(s.swapcase(), s.casefold())
    print(s.isupper(), s.islower(), s.istitle())
words = ["banana", "Apple", "cherry", "Date"]
print(sorted(words))
print(sorted(words, key=str.lower))
print(len("ß".upper()))
print("A1".isupper(), "1".isupper())
