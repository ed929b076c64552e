import sys

try:
    sys.exit(3)
except Exception:
    print("not an Exception")
except SystemExit as e:
    print(e.code)
try:
    sys.exit()
finally:
    print("leaving")
print("unreached")
