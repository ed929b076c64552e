import program

program.bench_raytrace(6, program.DEFAULT_WIDTH, program.DEFAULT_HEIGHT, "picture.ppm")
with open("picture.ppm", "rb") as picture:
    print(picture.read().hex())
