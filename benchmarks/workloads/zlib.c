/* Deflates and inflates at every level and strategy, in small pieces, and reads damaged streams. */

#include "workload.h"
#include "zlib.h"

enum { SIZE = 256 << 10, CAPACITY = 2 * SIZE, DICTIONARY = 4096 };

static unsigned char packed[CAPACITY], unpacked[CAPACITY];

static uInt piece_of(size_t left) {
    size_t piece = 1 + random_below(9000);
    return (uInt)(piece < left ? piece : left);
}

static size_t deflate_in_pieces(unsigned char *data, int level, int window, int strategy) {
    z_stream stream = {.next_in = data, .next_out = packed};
    REQUIRE(deflateInit2(&stream, level, Z_DEFLATED, window, 8, strategy) == Z_OK);
    if (window < 0) REQUIRE(deflateSetDictionary(&stream, data, DICTIONARY) == Z_OK);
    for (int status = Z_OK; status != Z_STREAM_END;) {
        size_t left = SIZE - (size_t)(stream.next_in - data);
        stream.avail_in = piece_of(left);
        stream.avail_out = piece_of(CAPACITY - stream.total_out);
        status = deflate(&stream, !left ? Z_FINISH : random_below(16) ? Z_NO_FLUSH : Z_SYNC_FLUSH);
        REQUIRE(status == Z_OK || status == Z_STREAM_END);
    }
    REQUIRE(deflateEnd(&stream) == Z_OK);
    return stream.total_out;
}

static void inflate_in_pieces(const unsigned char *data, size_t size, int window) {
    z_stream stream = {.next_in = packed, .next_out = unpacked};
    REQUIRE(inflateInit2(&stream, window) == Z_OK);
    if (window < 0) REQUIRE(inflateSetDictionary(&stream, data, DICTIONARY) == Z_OK);
    for (int status = Z_OK; status != Z_STREAM_END;) {
        stream.avail_in = piece_of(size - stream.total_in);
        stream.avail_out = piece_of(CAPACITY - stream.total_out);
        status = inflate(&stream, Z_NO_FLUSH);
        REQUIRE(status == Z_OK || status == Z_STREAM_END);
    }
    REQUIRE(inflateEnd(&stream) == Z_OK);
    REQUIRE(stream.total_out == SIZE && !memcmp(data, unpacked, SIZE));
}

static void round_trip(unsigned char *data, int level, int window, int strategy) {
    size_t size = deflate_in_pieces(data, level, window, strategy);
    inflate_in_pieces(data, size, window);
    printf("level %d window %d strategy %d: %zu %llx\n", level, window, strategy, size,
           digest(0, packed, size));
}

static void read_damaged(const unsigned char *data) {
    uLongf size = CAPACITY;
    REQUIRE(compress2(packed, &size, data, SIZE / 8, 6) == Z_OK);
    for (int i = 0; i < 40; i++) {
        unsigned char *victim = packed + random_below(i < 20 ? 64 : (uint32_t)size);
        uLongf recovered = CAPACITY;
        *victim ^= 0x24;
        int status = uncompress(unpacked, &recovered, packed, size);
        *victim ^= 0x24;
        printf("%d/%lu ", status, recovered);
    }
    putchar('\n');
}

int main(int argc, char **argv) {
    static const int raw_zlib_and_gzip[] = {-15, 11, 15 + 16};
    for (int rounds = scale_from(argc, argv); rounds; rounds--) {
        unsigned char *data = mixed_data(SIZE);
        for (int level = 0; level <= 9; level++)
            round_trip(data, level, raw_zlib_and_gzip[level % 3], Z_DEFAULT_STRATEGY);
        for (int strategy = Z_FILTERED; strategy <= Z_FIXED; strategy++)
            round_trip(data, 6, 15, strategy);
        read_damaged(data);

        uLong whole = crc32(0, data, SIZE);
        REQUIRE(whole == crc32_combine(crc32(0, data, 999), crc32(0, data + 999, SIZE - 999), SIZE - 999));
        printf("crc %lx adler %lx\n", whole, adler32(1, data, SIZE));
        free(data);
    }
}
