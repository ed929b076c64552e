// New loops never call what the program has under a library's name.
// RUN: lapidary cc -O3 -w -Xlapidary --parallel -Xlapidary --remarks=codegen -c %s 2>&1 | FileCheck %s --check-prefix=BOTH
// RUN: lapidary cc -O3 -w -Xlapidary --parallel -Xlapidary --remarks=codegen -c %s '-DOWN=int sched_yield;' 2>&1 | FileCheck %s --check-prefix=COPIES
// RUN: lapidary cc -O3 -w -Xlapidary --parallel -Xlapidary --remarks=codegen -c %s '-DOWN=static int omp_get_thread_num() { return 7; } void *kept = omp_get_thread_num;' 2>&1 | FileCheck %s --check-prefix=COPIES
// RUN: lapidary cc -O3 -w -Xlapidary --parallel -Xlapidary --remarks=codegen -c %s '-DOWN=static void malloc() {} void *kept = malloc;' 2>&1 | FileCheck %s --check-prefix=NEITHER

// BOTH: new loops:{{.*}}packed into register tiles; shared among threads
// COPIES: new loops:{{.*}}packed into register tiles{{$}}
// NEITHER: new loops:
// NEITHER-NOT: {{packed|threads}}
#ifdef OWN
OWN
#endif

void product(double (*A)[200], double (*B)[200], double (*C)[200]) {
    for (int i = 0; i < 200; i++)
        for (int j = 0; j < 200; j++)
            for (int k = 0; k < 200; k++) C[i][j] += A[i][k] * B[k][j];
}
