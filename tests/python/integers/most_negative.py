def probe(n):
    print(-n, abs(n), ~n, n - 1)
    print(n // -1, n % -1, divmod(n, -1))
    print(n / -1, n >> 1, n << 1)

probe(-2147483648)
probe(-1152921504606846976)
probe(-4611686018427387904)
probe(-9223372036854775808)
probe(-18446744073709551616)
