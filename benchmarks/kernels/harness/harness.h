/* What a kernel and harness.c know of each other. A kernel defines `prepare`, which makes one set
   of arguments, and `call`, which is timed. Other languages declare these functions themselves. */

#ifdef __cplusplus
extern "C" {
#endif

/* Floating-point elements start in [0.25, 1.25), ints in [1, 1000] and bytes in [0, 3]. */
enum element { DOUBLES, FLOATS, INTS, BYTES };

void prepare(void);
void call(void **arguments);

/* What the command line makes of the size at `position`, whose default is `large`. */
int runtime_size(int position, int large);

/* Each allocates an array, fills it, and makes it the next argument. An output is restored before
   every call, and its hash is printed. */
void *input(int element, long count);
void *output(const char *name, int element, long count);

/* The same in two steps, for memory that the kernel's own types allocate. `name` is null for an
   input. Consecutive pieces with one name share a hash. */
void adopt(const char *name, int element, long count, void *data);
void pass_argument(void *argument);

/* Makes a square matrix diagonally dominant, so that it can be factored without pivoting. */
void strengthen_diagonal(double *matrix, int order);

#ifdef __cplusplus
}
#endif
