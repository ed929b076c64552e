# The passes that serve C also take Python's names, calls, temporaries and repeated tests away.
# RUN: lapidary py build --emit=llvm --stats %s -o %t 2> stats
# RUN: FileCheck %s --check-prefix=STATS < stats
# RUN: sed -n '/^define.*@__main__.total/,/^}/p' %t | FileCheck %s --implicit-check-not=py_call --implicit-check-not=py_allocate --implicit-check-not=py_iterate --implicit-check-not=py_unpack --implicit-check-not='call ptr @__main__'

# STATS-DAG: Globals split
# STATS-DAG: No-load Globals removed
# STATS-DAG: global loads removed
# STATS-DAG: Calls made direct
# STATS-DAG: Calls inlined
# STATS-DAG: Slots promoted
# STATS-DAG: Number of simplifications made
# STATS-DAG: Block arguments unboxed

# CHECK: define
# CHECK-DAG: phi double
# CHECK-DAG: fmul double {{.*}}, 2.500000e-01
STEP = 0.25
last = None


def split(n):
    global last
    last = n
    return last * STEP, n


def total(limit):
    result = 0.0
    for n in range(limit):
        if n % 4 + 1 > 3:
            continue
        part, whole = split(n)
        result += part / (whole + 1) * whole
    return result


job = total
print(job, [job][0](10), split, last)
