import sys

print(len(sys.argv), sys.argv[1:])
print(sys.maxsize, sys.maxsize + 1, -sys.maxsize - 1)
print(sys.version_info[:2], sys.version_info >= (3, 0))
print(sys.float_info.epsilon, sys.float_info.max)
count = sys.stdout.write("héllo\n")
sys.stdout.flush()
print(count, file=sys.stdout)
sys.stdout.writelines(["a", "b\n"])
