CFLAGS = -O2

.PHONY: program check

program:
	$(CC) $(CFLAGS) main.c util.c -o program

check:
	test "$$(./program)" = 2147483647
