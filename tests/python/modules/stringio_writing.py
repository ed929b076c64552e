from io import StringIO

out = StringIO()
print(out.write("héllo"), out.tell())
print(",", "world", file=out)
out.writelines(["a\n", "b"])
print(repr(out.getvalue()))
out.seek(1)
out.write("E")
out.truncate(5)
print(out.getvalue())
