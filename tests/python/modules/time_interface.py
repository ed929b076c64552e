import time

for clock in (time.time, time.perf_counter, time.monotonic, time.process_time):
    print(clock.__name__, type(clock()))
print(type(time.time_ns()), type(time.perf_counter_ns()))
print(time.sleep(0))
try:
    time.sleep(-1)
except ValueError as e:
    print(e)
