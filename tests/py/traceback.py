# Inlined calls and comprehensions keep their entries.
# RUN: lapidary py run %s 2> %t; test $? = 1 && FileCheck %s --match-full-lines < %t
# RUN: lapidary py run -O0 %s 2>&1 | diff - %t; test ${PIPESTATUS[1]} = 0
def invert(n):
    return 1 / n


def table():
    return [invert(n) for n in (2, 0)]


table()
# CHECK: Traceback (most recent call last):
# CHECK-NEXT: File "{{.*}}traceback.py", line 12, in <module>
# CHECK-NEXT: table()
# CHECK-NEXT: File "{{.*}}traceback.py", line 9, in table
# CHECK-NEXT: return [invert(n) for n in (2, 0)]
# CHECK-NEXT: File "{{.*}}traceback.py", line 9, in <listcomp>
# CHECK-NEXT: return [invert(n) for n in (2, 0)]
# CHECK-NEXT: File "{{.*}}traceback.py", line 5, in invert
# CHECK-NEXT: return 1 / n
# CHECK-NEXT: ZeroDivisionError: division by zero
