/* Compresses with every strategy, with dictionaries and as a stream, and reads damaged frames. */

#include "workload.h"
#include "zstd.h"

enum { SIZE = 384 << 10, CAPACITY = 2 * SIZE, DICTIONARY = 32 << 10 };

static unsigned char packed[CAPACITY], unpacked[CAPACITY];
static ZSTD_CCtx *encoder;
static ZSTD_DCtx *decoder;

static size_t checked(size_t result) {
    if (ZSTD_isError(result)) fprintf(stderr, "%s\n", ZSTD_getErrorName(result));
    REQUIRE(!ZSTD_isError(result));
    return result;
}

static void set(ZSTD_cParameter parameter, int value) {
    checked(ZSTD_CCtx_setParameter(encoder, parameter, value));
}

static void reset(int level) {
    checked(ZSTD_CCtx_reset(encoder, ZSTD_reset_session_and_parameters));
    checked(ZSTD_DCtx_reset(decoder, ZSTD_reset_session_and_parameters));
    set(ZSTD_c_compressionLevel, level);
    set(ZSTD_c_checksumFlag, 1);
}

static size_t round_trip(const char *mode, int setting, const unsigned char *data, size_t size) {
    size_t frame = checked(ZSTD_compress2(encoder, packed, CAPACITY, data, size));
    REQUIRE(checked(ZSTD_decompressDCtx(decoder, unpacked, CAPACITY, packed, frame)) == size);
    REQUIRE(!memcmp(data, unpacked, size));
    printf("%s %d: %zu %llx\n", mode, setting, frame, digest(0, packed, frame));
    return frame;
}

static size_t advance(size_t at, size_t limit) {
    at += 1 + random_below(20000);
    return at < limit ? at : limit;
}

/* A window smaller than the data makes matches straddle the wrap of the buffer. */
static void stream(const unsigned char *data, int level) {
    reset(level);
    set(ZSTD_c_windowLog, 15);
    ZSTD_inBuffer in = {data, 0, 0};
    ZSTD_outBuffer out = {packed, CAPACITY, 0};
    while (in.pos < SIZE) {
        in.size = advance(in.size, SIZE);
        checked(ZSTD_compressStream2(encoder, &out, &in, random_below(4) ? ZSTD_e_continue : ZSTD_e_flush));
    }
    REQUIRE(checked(ZSTD_endStream(encoder, &out)) == 0);

    ZSTD_inBuffer frame = {packed, 0, 0};
    ZSTD_outBuffer restored = {unpacked, 0, 0};
    do {
        frame.size = advance(frame.size, out.pos);
        restored.size = advance(restored.size, CAPACITY);
    } while (checked(ZSTD_decompressStream(decoder, &restored, &frame)));
    REQUIRE(restored.pos == SIZE && !memcmp(data, unpacked, SIZE));
    printf("stream %d: %zu %llx\n", level, out.pos, digest(0, packed, out.pos));
}

static void read_damaged(const unsigned char *data) {
    reset(3);
    size_t frame = round_trip("intact", 3, data, SIZE / 8);
    for (int i = 0; i < 30; i++) {
        unsigned char *victim = packed + random_below(i < 15 ? 64 : (uint32_t)frame);
        *victim ^= 0x24;
        puts(ZSTD_getErrorName(ZSTD_decompressDCtx(decoder, unpacked, CAPACITY, packed, frame)));
        *victim ^= 0x24;
    }
}

int main(int argc, char **argv) {
    static const int levels[] = {-5, 1, 3, 5, 7, 9, 13, 16, 19};
    REQUIRE((encoder = ZSTD_createCCtx()) && (decoder = ZSTD_createDCtx()));
    for (int rounds = scale_from(argc, argv); rounds; rounds--) {
        unsigned char *data = mixed_data(SIZE);
        for (size_t i = 0; i < COUNT(levels); i++) {
            reset(levels[i]);
            round_trip("level", levels[i], data, SIZE);
            stream(data, levels[i]);
        }
        for (int strategy = ZSTD_fast; strategy <= ZSTD_btultra2; strategy++) {
            reset(3);
            set(ZSTD_c_strategy, strategy);
            checked(ZSTD_CCtx_loadDictionary(encoder, data, DICTIONARY));
            checked(ZSTD_DCtx_loadDictionary(decoder, data, DICTIONARY));
            round_trip("dictionary", strategy, data + DICTIONARY, 6000);
        }
        reset(4);
        set(ZSTD_c_enableLongDistanceMatching, 1);
        round_trip("long distance", 4, data, SIZE);
        read_damaged(data);
        free(data);
    }
    ZSTD_freeCCtx(encoder);
    ZSTD_freeDCtx(decoder);
}
