import program

richards = program.Richards()
for _ in range(40):
    print(richards.run(1), program.taskWorkArea.holdCount, program.taskWorkArea.qpktCount)
