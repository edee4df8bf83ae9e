/* Codes a piece: loads its MCUs, transforms their blocks, counts each block's bits, and writes
 * them where those counts place them. */
#include "jpeg_write_transform.h"
#include "piece_strings.h"

/* With 33 words to a block, the threads of a warp use different banks of shared memory. */
enum { BLOCK_STRIDE = 66, SUBSAMPLED_MCU_BLOCKS = 6 };

/* MCU 0 of a piece is the one before it, and is not coded. */
typedef struct jpeg_piece {
    jpeg_scan_tables tables;
    int16_t blocks[JPEG_WRITE_BLOCKS][BLOCK_STRIDE];
    uint64_t nonzero[JPEG_WRITE_BLOCKS];
    uint32_t first_bit[JPEG_WRITE_BLOCKS];
    uint16_t mcu_x[JPEG_WRITE_BLOCKS], mcu_y[JPEG_WRITE_BLOCKS]; /* in pixels */
} jpeg_piece;

IMF_FN void load_full_mcus(jpeg_piece *p, imf_src_u8 src, int mcus)
{
    FOR_BLOCK (item, mcus * JPEG_BLOCK_SAMPLES) {
        const int mcu = item / JPEG_BLOCK_SAMPLES, at = item % JPEG_BLOCK_SAMPLES;
        const ycc pixel = load_pixel(src, p->mcu_x[mcu] + at % 8, p->mcu_y[mcu] + at / 8);
        p->blocks[mcu * src.depth][at] = (int16_t)pixel.y;
        if (src.depth == 3) {
            p->blocks[mcu * 3 + 1][at] = (int16_t)pixel.cb;
            p->blocks[mcu * 3 + 2][at] = (int16_t)pixel.cr;
        }
    }
}

/* An item is one sample of chrominance, and so 2 x 2 pixels. */
IMF_FN void load_subsampled_mcus(jpeg_piece *p, imf_src_u8 src, int mcus)
{
    const int last_pair_of_rows = (src.height - 1) / 2 * 2;
    FOR_BLOCK (item, mcus * JPEG_BLOCK_SAMPLES) {
        const int mcu = item / JPEG_BLOCK_SAMPLES, column = item % 8, row = item / 8 % 8;
        const int x = p->mcu_x[mcu] + 2 * column, y = p->mcu_y[mcu] + 2 * row;
        /* Below the image, chrominance repeats its own last row, and luminance the last pixels. */
        const int top = imf_min(y, last_pair_of_rows);
        const bool is_below = y > top;
        const ycc a = load_pixel(src, x, top), b = load_pixel(src, x + 1, top);
        const ycc c = load_pixel(src, x, top + 1), d = load_pixel(src, x + 1, top + 1);

        const int first_block = mcu * SUBSAMPLED_MCU_BLOCKS;
        int16_t *luma =
            p->blocks[first_block + row / 4 * 2 + column / 4] + row % 4 * 16 + column % 4 * 2;
        luma[0] = (int16_t)(is_below ? c.y : a.y);
        luma[1] = (int16_t)(is_below ? d.y : b.y);
        luma[8] = (int16_t)c.y;
        luma[9] = (int16_t)d.y;

        /* The bias alternates, so that halves are not all rounded one way. */
        const int bias = 1 + column % 2;
        p->blocks[first_block + 4][item % JPEG_BLOCK_SAMPLES] =
            (int16_t)((a.cb + b.cb + c.cb + d.cb + bias) >> 2);
        p->blocks[first_block + 5][item % JPEG_BLOCK_SAMPLES] =
            (int16_t)((a.cr + b.cr + c.cr + d.cr + bias) >> 2);
    }
}

IMF_FN int luma_blocks(int mcu_blocks)
{
    return mcu_blocks == SUBSAMPLED_MCU_BLOCKS ? 4 : 1;
}

IMF_FN bool is_chroma(int block, int mcu_blocks)
{
    return block % mcu_blocks >= luma_blocks(mcu_blocks);
}

/* Whether a block lies wholly outside the image, and only fills its MCU. Such a block is flat, at
 * the level of the one before. */
IMF_FN bool is_filler(const jpeg_piece *p, imf_src_u8 src, int block, int mcu_blocks)
{
    const int mcu = block / mcu_blocks, place = block % mcu_blocks;
    if (is_chroma(block, mcu_blocks))
        return false;
    return p->mcu_x[mcu] + place % 2 * 8 >= src.width ||
           p->mcu_y[mcu] + place / 2 * 8 >= src.height;
}

/* A block's first coefficient, less that of the previous block of its component. */
IMF_FN int dc_difference(const jpeg_piece *p, imf_src_u8 src, int block, int mcu_blocks,
                         bool starts_interval)
{
    if (is_filler(p, src, block, mcu_blocks))
        return 0;
    int previous = block - 1;
    if (is_chroma(block, mcu_blocks))
        previous = block - mcu_blocks;
    else if (block % mcu_blocks == 0)
        previous = block - mcu_blocks + luma_blocks(mcu_blocks) - 1;
    if (starts_interval && previous < mcu_blocks)
        return p->blocks[block][0];

    /* The first block of an MCU is never a filler. */
    while (is_filler(p, src, previous, mcu_blocks))
        previous--;
    return p->blocks[block][0] - p->blocks[previous][0];
}

/* Writes bits to a string, or only counts them if there is none. */
typedef struct jpeg_bits {
    uint32_t *string;
    uint32_t position;
    uint32_t word; /* what this thread has put in the word at `position` */
} jpeg_bits;

/* Takes 1 to 31 bits. */
IMF_FN void put_bits(jpeg_bits *to, uint32_t bits, int count)
{
    if (to->string) {
        const int end = (int)(to->position % 32) + count;
        const uint64_t placed = (uint64_t)bits << (64 - end);
        to->word |= (uint32_t)(placed >> 32);
        if (end >= 32) {
            imf_atomic_add(to->string + to->position / 32, to->word);
            to->word = (uint32_t)placed;
        }
    }
    to->position += count;
}

/* A code, and then the low `length` bits of the value; of one less if it is negative. */
IMF_FN void put_symbol(jpeg_bits *to, uint32_t code, int value, int length)
{
    const uint32_t low_bits = (uint32_t)(value - (value < 0)) & ((1u << length) - 1);
    put_bits(to, code >> 8 << length | low_bits, (int)(code & 0xff) + length);
}

IMF_FN void put_block(jpeg_bits *to, const jpeg_piece *p, int block, int mcu_blocks, int difference)
{
    const jpeg_codes *codes = &p->tables.codes[is_chroma(block, mcu_blocks)];
    const uint32_t end_of_block = codes->ac[0][0], sixteen_zeros = codes->ac[0][15];
    const int dc_length = bit_length(magnitude_of(difference));
    put_symbol(to, codes->dc[dc_length], difference, dc_length);

    int last = 0;
    for (uint64_t left = p->nonzero[block] & ~(uint64_t)1; left; left &= left - 1) {
        const int at = trailing_zeros(left);
        int run = at - last - 1;
        for (; run >= JPEG_AC_RUNS; run -= JPEG_AC_RUNS)
            put_symbol(to, sixteen_zeros, 0, 0);
        const int value = p->blocks[block][at], length = bit_length(magnitude_of(value));
        put_symbol(to, codes->ac[length][run], value, length);
        last = at;
    }
    if (last < JPEG_BLOCK_SAMPLES - 1)
        put_symbol(to, end_of_block, 0, 0);
}

/* Returns how many MCUs the piece has, with the one before it. */
IMF_FN int place_mcus(jpeg_piece *p, jpeg_scan_layout layout, int piece)
{
    const int most = jpeg_piece_mcus(layout.mcu_blocks);
    const int interval_start = piece / layout.interval_pieces * layout.interval_mcus;
    const int interval_end = imf_min(interval_start + layout.interval_mcus, layout.mcus);
    const int first = interval_start + piece % layout.interval_pieces * most;
    const int count = 1 + imf_min(most, interval_end - first);
    const int side = layout.mcu_blocks == SUBSAMPLED_MCU_BLOCKS ? 16 : 8;
    FOR_BLOCK (i, count) {
        const int mcu = imf_max(first + i - 1, 0);
        p->mcu_x[i] = (uint16_t)(mcu % layout.mcus_across * side);
        p->mcu_y[i] = (uint16_t)(mcu / layout.mcus_across * side);
    }
    block_sync();
    return count;
}

IMF_FN void code_piece(jpeg_piece *p, imf_src_u8 src, jpeg_scan_layout layout, int piece,
                       uint32_t *output, piece_space space)
{
    const int mcu_blocks = layout.mcu_blocks;
    const int mcus = place_mcus(p, layout, piece), blocks = mcus * mcu_blocks;
    if (mcu_blocks == SUBSAMPLED_MCU_BLOCKS)
        load_subsampled_mcus(p, src, mcus);
    else
        load_full_mcus(p, src, mcus);
    block_sync();

    FOR_BLOCK (b, blocks) {
        const uint64_t nonzero =
            transform_block(p->blocks[b], p->tables.quantizers[is_chroma(b, mcu_blocks)]);
        p->nonzero[b] = is_filler(p, src, b, mcu_blocks) ? 0 : nonzero;
    }
    block_sync();

    const bool starts_interval = piece % layout.interval_pieces == 0;
    FOR_BLOCK (b, JPEG_WRITE_BLOCKS) {
        jpeg_bits counted = {0, 0, 0};
        if (b >= mcu_blocks && b < blocks)
            put_block(&counted, p, b, mcu_blocks,
                      dc_difference(p, src, b, mcu_blocks, starts_interval));
        p->first_bit[b] = counted.position;
    }
    const uint32_t bits = block_prefix_sums(p->first_bit, JPEG_WRITE_BLOCKS);

    uint32_t *string = block_claim_string(output, space, piece, bits, 0);
    if (!string)
        return;
    for (int b = mcu_blocks + THREAD_INDEX; b < blocks; b += BLOCK_SIZE) {
        jpeg_bits to = {string, p->first_bit[b], 0};
        put_block(&to, p, b, mcu_blocks, dc_difference(p, src, b, mcu_blocks, starts_interval));
        if (to.word)
            imf_atomic_add(string + to.position / 32, to.word);
    }
}

/* Over pieces. */
IMF_TUNED_KERNEL(jpeg_write_pieces, IMF_BLOCK(JPEG_WRITE_BLOCKS, 1), IMF_TILE(1, 1),
                 (imf_src_u8, src), (jpeg_scan_layout, layout), (const jpeg_scan_tables *, tables),
                 (uint32_t *, output), (piece_space, space))
{
    BLOCK_SHARED jpeg_piece p;
    FOR_BLOCK (i, (int)(sizeof *tables / sizeof(uint32_t)))
        ((uint32_t *)&p.tables)[i] = ((const uint32_t *)tables)[i];
    for (int piece = tile.x0; piece < tile.x1; piece++)
        code_piece(&p, src, layout, piece, output, space);
}
