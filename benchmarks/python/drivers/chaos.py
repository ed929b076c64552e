import program


class Runner:
    metadata = {}

    def bench_func(self, name, function, width, height, iterations, filename, seed):
        for _ in range(25):
            function(width, height, iterations, None, seed)
        function(width, height, iterations, filename, seed)


class Arguments:
    thickness = program.DEFAULT_THICKNESS
    width, height = program.DEFAULT_WIDTH, program.DEFAULT_HEIGHT
    iterations, rng_seed = program.DEFAULT_ITERATIONS, program.DEFAULT_RNG_SEED
    filename = "picture.ppm"


program.main(Runner(), Arguments)
with open("picture.ppm", "rb") as picture:
    print(picture.read().hex())
