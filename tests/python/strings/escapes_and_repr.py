print(repr("it's"), repr('say "x"'), repr("both ' \""))
print(repr("\n\t\r\\\0\a\x7f"))
print("\x41\101\u0041\U00000041")
print(r"a\nb", len(r"\\"))
print("""two
lines""")
print("joined \
line")
print(repr("é\xa0\u200b😀"), ascii("é€😀"))
print(["a", 'b\n'], str("a"))
