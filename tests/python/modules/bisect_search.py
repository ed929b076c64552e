import bisect

a = [1, 2, 2, 2, 5]
for x in (0, 2, 3, 9):
    print(bisect.bisect_left(a, x), bisect.bisect_right(a, x))
print(bisect.bisect(a, 2, 0, 2), bisect.bisect_left(a, 1, lo=3))
print(bisect.bisect_left(range(100), 50, key=lambda n: n * n))
bisect.insort(a, 2.0)
bisect.insort_left(a, 5.0)
print(a)
