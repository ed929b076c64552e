import program

for _ in range(5):
    print(program.fannkuch(program.DEFAULT_ARG))
