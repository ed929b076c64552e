/* Gives a kernel its sizes, which it lists as `#define SIZES(X) X(name, large) ...`.

   They are constants, which -DSIZE=7,9 replaces in order (the last one repeats) and -DPERCENT=5
   scales. With -DRUNTIME_SIZES they are parameters, read from the command line. */

#include <math.h>
#include <stddef.h>
#include <stdlib.h>

#include "harness/harness.h"

#define KERNEL __attribute__((noinline))

#define POSITION(name, large) position_of_##name,
enum { SIZES(POSITION) };

#ifdef RUNTIME_SIZES

#ifndef SIZE_TYPE
#define SIZE_TYPE int
#endif

#define PARAMETER(name, large) SIZE_TYPE name,
#define ARGUMENT(name, large) name,
#define DEFINE(name, large) static int name;
#define READ(name, large) name = runtime_size(position_of_##name, large);

#else

#define NTH(at, a, b, c, d, e, f, ...) \
    (at == 0 ? a : at == 1 ? b : at == 2 ? c : at == 3 ? d : at == 4 ? e : f)
#define LAST_(a, b, c, d, e, f, ...) (f + 1 ? f : e + 1 ? e : d + 1 ? d : c + 1 ? c : b + 1 ? b : a)
#define LAST(...) LAST_(__VA_ARGS__, -1, -1, -1, -1, -1, -1)
#define EXPANDED(macro, ...) macro(__VA_ARGS__)
#define GIVEN(at) EXPANDED(NTH, at, SIZE, -1, -1, -1, -1, -1, -1)

#if defined SIZE
#define CONSTANT(at, large) (GIVEN(at) < 0 ? LAST(SIZE) : GIVEN(at))
#elif defined PERCENT
#define CONSTANT(at, large) ((large * PERCENT + 99) / 100)
#else
#define CONSTANT(at, large) large
#endif

#define PARAMETER(name, large)
#define ARGUMENT(name, large)
#ifdef __cplusplus
#define DEFINE(name, large) constexpr int name = CONSTANT(position_of_##name, large);
#else
#define DEFINE(name, large) enum { name = CONSTANT(position_of_##name, large) };
#endif
#define READ(name, large)

#endif

#define SIZE_PARAMETERS SIZES(PARAMETER)
#define SIZE_ARGUMENTS SIZES(ARGUMENT)

SIZES(DEFINE)

/* Makes the arguments, once the sizes are known. */
static void allocate(void);

void prepare(void) {
    SIZES(READ)
    allocate();
}
