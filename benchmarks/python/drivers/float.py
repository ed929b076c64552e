import program

for _ in range(20):
    print(program.benchmark(program.POINTS))
