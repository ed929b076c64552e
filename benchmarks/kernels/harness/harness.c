/* Times a kernel and prints a hash of each output. The reference compiler always builds this file.

   usage: PROGRAM [--once | --seconds=S] [SIZE... | PERCENT%]

   Sizes replace the kernel's in order, and the last one repeats. The output is a line
   `hash NAME VALUE` for each array and then, without --once, `time WALL CPU CALLS`: the seconds of
   the best call. Calls are repeated, on restored data, for about S seconds. */

#include "harness.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_SIZES = 8, MOST_ARGUMENTS = 16, MOST_COPIES = 64 };

/* A call on tiny arrays is too short for the clock, so a batch runs through several copies of them:
   as many as stay in the first-level cache. */
enum { BATCH_BYTES = 24 << 10 };

/* A call that takes longer than this many seconds is steady enough to be made once. */
static const double LONG_CALL = 1;

static const size_t ELEMENT_BYTES[] = {sizeof(double), sizeof(float), sizeof(int), 1};

struct array {
    const char *name;
    int element;
    size_t count, bytes;
    void *data, *saved;
};

struct timing {
    double wall, cpu;
};

static int sizes[MOST_SIZES], size_count, percent = 100, reads_sizes;
static struct array *outputs;
static size_t output_count, total_bytes;
static void *arguments[MOST_COPIES][MOST_ARGUMENTS];
static int copies, argument_count;
static uint64_t random_state;

static void require(int condition, const char *complaint) {
    if (condition) return;
    fprintf(stderr, "error: %s\n", complaint);
    exit(2);
}

static void *resize(void *data, size_t bytes) {
    data = realloc(data, bytes ? bytes : 1);
    require(data != NULL, "out of memory");
    return data;
}

int runtime_size(int position, int large) {
    reads_sizes = 1;
    if (size_count == 0) return (int)(((long)large * percent + 99) / 100);
    return sizes[position < size_count ? position : size_count - 1];
}

static void fill(int element, size_t count, void *data) {
    uint64_t state = random_state;
    for (size_t i = 0; i < count; i++) {
        state = state * 6364136223846793005u + 1442695040888963407u;
        double fraction = (double)(int64_t)(state >> 11) * 0x1p-53;
        switch (element) {
        case DOUBLES: ((double *)data)[i] = 0.25 + fraction; break;
        case FLOATS: ((float *)data)[i] = (float)(0.25 + fraction); break;
        case INTS: ((int *)data)[i] = 1 + (int)(fraction * 1000); break;
        case BYTES: ((char *)data)[i] = (char)(state >> 62); break;
        }
    }
    random_state = state;
}

void adopt(const char *name, int element, long count, void *data) {
    size_t bytes = (size_t)count * ELEMENT_BYTES[element];
    fill(element, (size_t)count, data);
    total_bytes += bytes;
    if (!name) return;
    if ((output_count & (output_count - 1)) == 0)
        outputs = resize(outputs, (2 * output_count + 1) * sizeof *outputs);
    outputs[output_count++] = (struct array){name, element, (size_t)count, bytes, data, NULL};
}

void pass_argument(void *argument) {
    require(argument_count < MOST_ARGUMENTS, "too many arguments");
    arguments[copies][argument_count++] = argument;
}

void *output(const char *name, int element, long count) {
    require(count >= 0, "the sizes are too large");
    void *data = resize(NULL, (size_t)count * ELEMENT_BYTES[element]);
    adopt(name, element, count, data);
    pass_argument(data);
    return data;
}

void *input(int element, long count) { return output(NULL, element, count); }

void strengthen_diagonal(double *matrix, int order) {
    for (long i = 0; i < order; i++) matrix[i * order + i] += 2.0 * order;
}

static void add_copy(void) {
    random_state = 1;
    argument_count = 0;
    prepare();
    copies++;
}

/* The sign and payload of a NaN are the compiler's to choose, so all NaNs hash alike. */
static uint64_t bits_at(const struct array *array, size_t i) {
    union { double real; uint64_t bits; } wide;
    switch (array->element) {
    case DOUBLES: wide.real = ((double *)array->data)[i]; break;
    case FLOATS: wide.real = ((float *)array->data)[i]; break;
    case INTS: return ((unsigned *)array->data)[i];
    default: return ((unsigned char *)array->data)[i];
    }
    return isnan(wide.real) ? UINT64_MAX : wide.bits;
}

static int is_normal_at(const struct array *array, size_t i) {
    int kind = array->element == DOUBLES  ? fpclassify(((double *)array->data)[i])
               : array->element == FLOATS ? fpclassify(((float *)array->data)[i])
                                          : FP_NORMAL;
    return kind == FP_NORMAL || kind == FP_ZERO;
}

/* Infinities and subnormals hide differences and distort times, so the line mentions them. */
static void print_hashes(size_t count) {
    for (size_t at = 0; at < count;) {
        const char *name = outputs[at].name;
        uint64_t hash = 1;
        int is_normal = 1;
        for (; at < count && strcmp(outputs[at].name, name) == 0; at++)
            for (size_t i = 0; i < outputs[at].count; i++) {
                hash = (hash ^ bits_at(&outputs[at], i)) * 0x9e3779b97f4a7c15u;
                hash ^= hash >> 32;
                is_normal &= is_normal_at(&outputs[at], i);
            }
        printf("hash %s %016llx%s\n", name, (unsigned long long)hash, is_normal ? "" : " abnormal");
    }
}

static double now(clockid_t clock) {
    static time_t origin[2];
    struct timespec time;
    clock_gettime(clock, &time);
    time_t *first = &origin[clock == CLOCK_MONOTONIC];
    if (!*first) *first = time.tv_sec - 1;
    return (double)(time.tv_sec - *first) + 1e-9 * (double)time.tv_nsec;
}

static void time_batch(int calls, struct timing *best) {
    double cpu = now(CLOCK_THREAD_CPUTIME_ID), wall = now(CLOCK_MONOTONIC);
    for (int copy = 0; copy < calls; copy++) call(arguments[copy]);
    best->wall = fmin(best->wall, now(CLOCK_MONOTONIC) - wall);
    best->cpu = fmin(best->cpu, now(CLOCK_THREAD_CPUTIME_ID) - cpu);
}

static void measure(double seconds) {
    size_t own_outputs = output_count, own_bytes = total_bytes;
    while (copies < MOST_COPIES && total_bytes + own_bytes <= BATCH_BYTES) add_copy();
    /* Global arrays have no copies. */
    if (output_count > own_outputs && outputs[0].data == outputs[own_outputs].data) copies = 1;
    for (struct array *array = outputs; array < outputs + output_count; array++)
        array->saved = memcpy(resize(NULL, array->bytes), array->data, array->bytes);

    struct timing best = {INFINITY, INFINITY}, clocks = best;
    for (int i = 0; i < 100; i++) time_batch(0, &clocks);
    long batches = 0;
    for (double start = now(CLOCK_MONOTONIC);;) {
        time_batch(copies, &best);
        double elapsed = now(CLOCK_MONOTONIC) - start;
        if (++batches >= 3 ? elapsed > seconds : elapsed > LONG_CALL) break;
        for (struct array *array = outputs; array < outputs + output_count; array++)
            memcpy(array->data, array->saved, array->bytes);
    }
    print_hashes(own_outputs);
    printf("time %.4e %.4e %ld\n", fmax(best.wall - clocks.wall, 1e-9) / copies,
           fmax(best.cpu - clocks.cpu, 1e-9) / copies, batches * copies);
}

int main(int argc, char **argv) {
    static const char usage[] = "usage: PROGRAM [--once | --seconds=S] [SIZE... | PERCENT%]";
    double seconds = 0.2;
    int is_once = 0;
    for (int i = 1; i < argc; i++) {
        char *end;
        long number = strtol(argv[i], &end, 10);
        if (strcmp(argv[i], "--once") == 0) {
            is_once = 1;
        } else if (sscanf(argv[i], "--seconds=%lf", &seconds) != 1) {
            require(end != argv[i] && number >= 0 && number < 1 << 30, usage);
            require(strcmp(end, "%") == 0 || (!*end && size_count < MOST_SIZES), usage);
            *(*end ? &percent : &sizes[size_count++]) = (int)number;
        }
    }
    add_copy();
    require(reads_sizes || (size_count == 0 && percent == 100), "this build has constant sizes");
    if (is_once) {
        call(arguments[0]);
        print_hashes(output_count);
    } else {
        measure(seconds);
    }
    return 0;
}
