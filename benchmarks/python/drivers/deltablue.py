import program

# It prints each value that is wrong.
for _ in range(500):
    program.delta_blue(100)
print(program.planner.current_mark)
