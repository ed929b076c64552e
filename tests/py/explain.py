# RUN: lapidary explain %s | FileCheck %s
# RUN: lapidary explain --json %s | FileCheck %s --check-prefix=JSON
def measure(words):
    total = 0
    # CHECK: explain.py:[[@LINE+2]]:5: loop: fast
    # CHECK-NEXT: | for n in range(100):
    for n in range(100):
        total += n * n
    # CHECK: explain.py:[[@LINE+1]]:5: loop: partly dynamic
    for word in words:
        # CHECK-DAG: explain.py:[[@LINE+2]]:15: '+' calls the runtime
        # CHECK-DAG: explain.py:[[@LINE+1]]:9: 'print' runs in the runtime
        print("<" + word)
    return total


def unused(n):
    # CHECK: explain.py:[[@LINE+1]]:5: loop: not judged
    while n:
        n -= 1


measure(["a", "b"])
# JSON: "outcome": "fast",
# JSON-NEXT: "reason": "every operation has a fast path"
# JSON: "outcome": "partly dynamic"
