import program

# It raises an exception if its solution is wrong.
program.main(300, program.DEFAULT_LEVEL)
print("solved")
