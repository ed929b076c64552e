import program

for name, loops in [("sor", 3), ("sparse_mat_mult", 100), ("monte_carlo", 5), ("lu", 4), ("fft", 1)]:
    function, *arguments = program.BENCHMARKS[name]
    function(loops, *arguments)

# Those return only their times, so each kernel runs once more for its result.
grid = program.Random(3).RandomMatrix(program.Array2D(8, 8))
program.SOR_execute(1.25, grid, 3, program.Array2D)
matrix, pivots = program.Random(5).RandomMatrix(program.ArrayList(6, 6)), [0] * 6
program.LU_factor(matrix, pivots)
signal = program.Random(7).RandomVector(32)
program.FFT_transform(32, signal)
product = [0.0, 0.0]
program.SparseCompRow_matmult(2, product, signal, [0, 2, 4], [3, 1, 0, 2], signal, 1)
print(grid.data, matrix.data, pivots, signal, product, program.MonteCarlo(1000))
