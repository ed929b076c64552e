error = SyntaxError("bad", ("lib/file.py", 3, 4, "x y"))
print(error, error.msg, error.lineno, error.offset, error.text, error.end_lineno)
error = IndentationError("bad")
print(error, error.lineno)
error.lineno = 7
print(error)
error = ImportError("missing", name="m")
print(error, error.name, error.path, error.msg, AttributeError("x", name="n", obj=1).obj)
