ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

def encode(data):
    out = ""
    for i in range(0, len(data), 3):
        chunk = data[i:i + 3]
        n = int.from_bytes(chunk + bytes(3 - len(chunk)), "big")
        letters = "".join(ALPHABET[n >> shift & 63] for shift in (18, 12, 6, 0))
        out += letters[:len(chunk) + 1].ljust(4, "=")
    return out

def decode(text):
    bits = "".join(f"{ALPHABET.index(c):06b}" for c in text.rstrip("="))
    return bytes(int(bits[i:i + 8], 2) for i in range(0, len(bits) - 7, 8))

for text in ("a", "ab", "abc", "größer €"):
    coded = encode(text.encode())
    print(coded, decode(coded).decode())
