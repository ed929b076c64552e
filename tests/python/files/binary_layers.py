import io
import sys

sys.stdout.reconfigure(encoding="utf-8")
sys.stdout.buffer.write("é\n".encode())
print(sys.stdin.buffer.read())
data = io.BytesIO(b"\xff\r\nab")
print(data.readline(), data.seek(-1, io.SEEK_END), data.write(b"\x80\x80"), data.getvalue(), data.tell())
with io.open("lines.txt", "w", encoding="utf-8") as out:
    out.write("á\nb\nc\n")
    print(out)
with open("lines.txt", encoding="utf-8") as text:
    print(text.readlines(2), text.readline())
with open("lines.txt") as text:
    raw = text.buffer
    print(raw.read(2), raw)
print(raw.closed)
