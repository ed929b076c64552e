"""Stands in for pyperformance's runner, since whole processes are timed from outside."""

from time import perf_counter as perf_counter
