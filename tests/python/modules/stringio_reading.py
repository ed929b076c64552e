import io

with io.StringIO("one\ntwo\nthree\nfour") as f:
    print(repr(f.read(2)), repr(f.readline()), repr(next(f)))
    print(f.readlines(), repr(f.read()))
    f.seek(0)
    print([line.strip() for line in f])
try:
    f.getvalue()
except ValueError:
    print("closed", f.closed)
