/* What the C workloads share. Each prints the same on every run, and does work in proportion to
   its one argument. */

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

#define REQUIRE(condition)                                                     \
    do {                                                                       \
        if (!(condition)) {                                                    \
            fprintf(stderr, "%s:%d: not %s\n", __FILE__, __LINE__, #condition); \
            exit(1);                                                           \
        }                                                                      \
    } while (0)

static inline int scale_from(int argc, char **argv) {
    int scale = argc > 1 ? atoi(argv[1]) : 1;
    REQUIRE(scale > 0);
    return scale;
}

static inline uint32_t random_below(uint32_t bound) {
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(state >> 33) % bound;
}

static inline unsigned long long digest(uint64_t seed, const void *data, size_t size) {
    const unsigned char *bytes = data;
    for (size_t i = 0; i < size; i++) seed = (seed ^ bytes[i]) * 1099511628211u + 1;
    return seed;
}

/* Writes up to 32 bytes and returns how many. Low numbers, and so some words, are more common. */
static inline size_t random_word(char *word) {
    static const char syllables[][3] = {"la", "pi", "da", "ry", "on", "st", "em", "qu", "or"};
    size_t length = 0;
    for (uint32_t n = 1 + random_below(1 + random_below(4000)); n; n /= COUNT(syllables)) {
        memcpy(word + length, syllables[n % COUNT(syllables)], 2);
        length += 2;
    }
    return length;
}

/* Prose, records, runs, noise and distant repeats: each takes its own path through a compressor. */
static inline unsigned char *mixed_data(size_t size) {
    enum { LONGEST_PIECE = 2048 };
    char *data = malloc(size + 2 * LONGEST_PIECE);
    REQUIRE(data);
    for (size_t at = 0; at < size;) {
        size_t end = at + 1 + random_below(LONGEST_PIECE);
        switch (random_below(8)) {
        case 0:
            for (char byte = (char)random_below(256); at < end;) data[at++] = byte;
            break;
        case 1:
            while (at < end) data[at++] = (char)random_below(256);
            break;
        case 2:
            for (size_t from = at ? random_below((uint32_t)at) : 0; at && at < end;)
                data[at++] = data[from++];
            break;
        case 3:
            while (at < end) {
                int length = sprintf(data + at, "{\"id\":%zu,\"n\":%u}\n", at, random_below(500));
                at += (size_t)length;
            }
            break;
        default:
            while (at < end) {
                at += random_word(data + at);
                data[at++] = ' ';
            }
        }
    }
    return (unsigned char *)data;
}
