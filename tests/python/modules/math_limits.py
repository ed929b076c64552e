import math

print(math.pi, math.e, math.tau, math.inf, math.nan)
for x in (1, math.inf, math.nan):
    print(math.isfinite(x), math.isinf(x), math.isnan(x))
cases = [(math.sqrt, -1), (math.log, 0), (math.acos, 2), (math.exp, 1000)]
cases += [(math.factorial, -1), (math.floor, math.inf), (math.sin, "1")]
for function, argument in cases:
    try:
        function(argument)
    except (ValueError, OverflowError, TypeError) as e:
        print(repr(e))
