import program

program.bench_nbody(20, "sun", program.DEFAULT_ITERATIONS)
print(program.report_energy(), program.SYSTEM)
