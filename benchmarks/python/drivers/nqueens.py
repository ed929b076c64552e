import program

for _ in range(20):
    program.bench_n_queens(8)
print(list(program.n_queens(8)))
