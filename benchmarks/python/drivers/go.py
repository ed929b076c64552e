import program

for _ in range(12):
    print(program.versus_cpu(), program.TIMESTAMP, program.MOVES)
