def see(v):
    print(v, end=" ")
    return v

a = [0, 0, 0]
see(a)[see(1)] = see(5)
see(a)[see(2)] += see(7)
i = 0
i, a[i] = 1, 9
i = a[i] = 2
print(a, i)
