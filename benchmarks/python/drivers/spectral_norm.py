import program

program.bench_spectral_norm(20)
print(program.eval_AtA_times_u([1] * program.DEFAULT_N))
