import io
import sys

def report():
    print("captured", 1)

saved = sys.stdout
sys.stdout = buffer = io.StringIO()
try:
    report()
finally:
    sys.stdout = saved
print(repr(buffer.getvalue()))
