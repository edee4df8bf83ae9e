#include "codec/pixels/palette.h"

#include "base/parallel.h"
#include "codec/bands.h"
#include "codec/bytes.h"
#include "codec/pixels/vectorise.h"

#include <stdlib.h>
#include <string.h>

/* With 256 colours, about one multiplier in seven gives each a slot of its own. */
enum { SLOT_BITS = 14, MAX_MULTIPLIERS = 1000 };
enum { RUN = 512, PIXELS_PER_TASK = 1 << 18 };

/* A perfect hash of the palette. */
typedef struct color_table {
    uint32_t multiplier;
    uint32_t slots[1 << SLOT_BITS]; /* a colour, shifted over its index */
} color_table;

typedef struct indexing {
    const slice *from;
    const color_table *table;
    indexed_image image;
    int32_t rows_per_task;
    atomic_bool has_other_color;
} indexing;

static inline uint32_t color_key(uint32_t red, uint32_t green, uint32_t blue)
{
    return red << 16 | green << 8 | blue;
}

static inline uint32_t slot_of(uint32_t key, uint32_t multiplier)
{
    return key * multiplier >> (32 - SLOT_BITS);
}

static uint32_t palette_key(const slice_facts *facts, int index)
{
    return color_key(facts->palette[index][0], facts->palette[index][1], facts->palette[index][2]);
}

static bool try_to_fill(color_table *table, const slice_facts *facts)
{
    /* A vacant slot holds the first colour, which only that colour's own slot can match. */
    for (size_t i = 0; i < COUNT_OF(table->slots); i++)
        table->slots[i] = palette_key(facts, 0) << 8;
    for (int i = 0; i < facts->palette_size; i++)
        table->slots[slot_of(palette_key(facts, i), table->multiplier)] =
            palette_key(facts, i) << 8 | i;
    for (int i = 0; i < facts->palette_size; i++)
        if (table->slots[slot_of(palette_key(facts, i), table->multiplier)] >> 8 !=
            palette_key(facts, i))
            return false;
    return true;
}

static bool build_table(color_table *table, const slice_facts *facts)
{
    table->multiplier = 1;
    for (int attempt = 0; attempt < MAX_MULTIPLIERS; attempt++) {
        table->multiplier *= 0x9e3779b1U;
        if (try_to_fill(table, facts))
            return true;
    }
    return false;
}

ALWAYS_INLINE void pack(const uint8_t *restrict indexes, int count, int bits,
                        uint8_t *restrict packed)
{
    const int per_byte = 8 / bits, bytes = (count + per_byte - 1) / per_byte;
    for (int i = 0; i < bytes; i++) {
        uint8_t byte = 0;
        for (int j = 0; j < per_byte; j++)
            byte |= indexes[i * per_byte + j] << (8 - bits * (j + 1));
        packed[i] = byte;
    }
}

/* False if a colour is not in the table. */
ALWAYS_INLINE bool look_up(const color_table *table, const uint8_t *red, const uint8_t *green,
                           const uint8_t *blue, int count, uint8_t *restrict indexes)
{
    uint32_t keys[RUN], found[RUN], differences = 0;
    for (int i = 0; i < count; i++) {
        keys[i] = color_key(red[i], green[i], blue[i]);
        found[i] = slot_of(keys[i], table->multiplier);
    }
    for (int i = 0; i < count; i++)
        found[i] = table->slots[found[i]];
    for (int i = 0; i < count; i++) {
        differences |= found[i] >> 8 ^ keys[i];
        indexes[i] = (uint8_t)found[i];
    }
    return differences == 0;
}

ALWAYS_INLINE void index_row_loop(indexing *job, int32_t y)
{
    const uint8_t *red = slice_row(job->from, 0, y), *green = slice_row(job->from, 1, y);
    const uint8_t *blue = slice_row(job->from, 2, y);
    const int bits = job->image.bits;
    const int64_t width = job->from->colors.width;
    for (int64_t x = 0; x < width; x += RUN) {
        uint8_t indexes[RUN] = {0};
        uint8_t *packed = job->image.rows + y * job->image.row_bytes + x * bits / 8;
        const int count = (int)smaller(width - x, RUN);
        if (!look_up(job->table, red + x, green + x, blue + x, count, indexes))
            job->has_other_color = true;
        if (bits == 1)
            pack(indexes, count, 1, packed);
        else if (bits == 2)
            pack(indexes, count, 2, packed);
        else if (bits == 4)
            pack(indexes, count, 4, packed);
        else
            memcpy(packed, indexes, count);
    }
}

static void index_row(indexing *job, int32_t y);
VECTORISED(index_row, (indexing * job, int32_t y), (job, y))

static void index_rows(void *context, int64_t task, int32_t thread)
{
    (void)thread;
    indexing *job = context;
    const int64_t end = smaller((task + 1) * job->rows_per_task, job->from->colors.height);
    for (int64_t y = task * job->rows_per_task; y < end && !job->has_other_color; y++)
        index_row(job, (int32_t)y);
}

bool palette_applies(const slice *from, const slice_facts *facts)
{
    return facts->palette_size > 0 && from->colors.type == IMF_U8 && from->colors.depth == 3 &&
           !from->alpha.data;
}

int palette_index_bits(const slice_facts *facts)
{
    int bits = 1;
    while (1 << bits < facts->palette_size)
        bits *= 2;
    return bits;
}

bool palette_index(const slice *from, const slice_facts *facts, indexed_image *image)
{
    const int32_t width = from->colors.width, height = from->colors.height;
    *image = (indexed_image){.bits = palette_index_bits(facts)};
    color_table table;
    if (!build_table(&table, facts))
        return true;

    image->row_bytes = divide_up((int64_t)width * image->bits, 8);
    image->rows = malloc(image->row_bytes * height);
    if (!image->rows)
        return false;

    indexing job = {.from = from,
                    .table = &table,
                    .image = *image,
                    .rows_per_task = band_height_for(width, PIXELS_PER_TASK)};
    parallel_for(divide_up(height, job.rows_per_task), index_rows, &job);
    if (job.has_other_color) {
        free(image->rows);
        image->rows = NULL;
    }
    return true;
}
