for x in (0.0, 2.5, -0.125, 1234567.891, 1e-7, 1e21):
    print(f"{x:f} {x:.0f} {x:.2f}")
    print(f"{x:e} {x:.1E}")
    print(f"{x:g} {x:.3g} {x:#.3g} {x:.3}")
    print(f"{x:,.1f} {x:+010.2f} {x:.1%}")
    print(f"[{x:12}] [{x:<12}]")
print(f"{0.1:.25f}")
print(f"{2.675:.2f} {9.999:.2f}")
for x in (float("inf"), float("nan")):
    print(f"{x:6.2f} {x:F} {x:+}")
