#include "codec/tiff/attachments.h"

#include "codec/bytes.h"
#include "codec/pixels/interleave.h"
#include "image/lut.h"

#include <string.h>

enum { WORD = 4, MAGIC = 0x494a494a };

static const struct {
    uint8_t code[WORD]; /* stored as one number */
    int element_bytes;  /* of what is in the file's byte order */
} kinds[ATTACHMENT_KINDS] = {
    [ATTACHMENT_NOTES] = {{'i', 'n', 'f', 'o'}, 2},
    [ATTACHMENT_SLICE_LABELS] = {{'l', 'a', 'b', 'l'}, 2},
    [ATTACHMENT_CHANNEL_RANGES] = {{'r', 'a', 'n', 'g'}, 8},
    [ATTACHMENT_CHANNEL_LUTS] = {{'l', 'u', 't', 's'}, 1},
    [ATTACHMENT_SELECTION] = {{'r', 'o', 'i', ' '}, 1},
    [ATTACHMENT_OVERLAY] = {{'o', 'v', 'e', 'r'}, 1},
    [ATTACHMENT_PROPERTIES] = {{'p', 'r', 'o', 'p'}, 2},
};

/* Copies the data and cuts it into blocks, as far as it goes. */
static blob *split_blocks(packed_attachments packed, bool big_endian, size_t *count, arena *memory)
{
    const uint8_t *data = arena_copy(memory, packed.data.data, packed.data.size);
    blob *blocks = arena_alloc(memory, packed.sizes.size / WORD, sizeof *blocks);
    size_t used = 0;
    for (*count = 0; data && blocks && *count < packed.sizes.size / WORD; ++*count) {
        const size_t size = load_uint(packed.sizes.data + WORD * *count, WORD, big_endian);
        if (size > packed.data.size - used)
            break;
        blocks[*count] = (blob){data + used, size};
        used += size;
    }
    return data ? blocks : NULL;
}

static void keep(attachment kind, blob_list list, bool big_endian, image_info *info)
{
    const int element_bytes = kinds[kind].element_bytes;
    for (size_t i = 0; i < list.count && big_endian; i++)
        samples_swap((uint8_t *)list.items[i].data, element_bytes,
                     list.items[i].size / element_bytes);
    info->attachments[kind] = list;
}

/* Moves the channels' lookup tables into the image's shape, if there is a whole one for each. */
static bool take_luts(image_info *info, arena *memory)
{
    const blob_list list = info->attachments[ATTACHMENT_CHANNEL_LUTS];
    info->attachments[ATTACHMENT_CHANNEL_LUTS] = (blob_list){0};
    const int32_t channels = info->shape.channels;
    if (info->shape.colors != 1 || channels == 1 || list.count < (size_t)channels)
        return true;
    imf_lut *luts = arena_alloc(memory, channels, sizeof *luts);
    if (!luts)
        return false;
    for (int32_t c = 0; c < channels; c++) {
        if (list.items[c].size != sizeof *luts)
            return true;
        memcpy(&luts[c], list.items[c].data, sizeof *luts);
    }
    image_set_luts(&info->shape, luts, channels);
    return true;
}

bool attachments_unpack(packed_attachments packed, bool big_endian, image_info *info, arena *memory)
{
    if (packed.sizes.size < WORD || packed.data.size < WORD)
        return true;
    size_t count;
    const blob *blocks = split_blocks(packed, big_endian, &count, memory);
    if (!blocks)
        return false;
    const blob index = blocks[0];
    if (index.size < WORD || load_uint(index.data, WORD, big_endian) != MAGIC)
        return true;

    for (size_t at = WORD, next = 1; at + 2 * WORD <= index.size; at += 2 * WORD) {
        const uint32_t code = load_uint(index.data + at, WORD, big_endian);
        const blob_list list = {blocks + next, load_uint(index.data + at + WORD, WORD, big_endian)};
        if (list.count > count - next)
            break;
        for (attachment kind = 0; kind < ATTACHMENT_KINDS; kind++)
            if (code == load_be(kinds[kind].code, WORD))
                keep(kind, list, big_endian, info);
        next += list.count;
    }
    return take_luts(info, memory);
}

static uint8_t *put_word(uint8_t *at, size_t value)
{
    store_uint(at, WORD, false, value);
    return at + WORD;
}

bool attachments_pack(const blob_list attachments[ATTACHMENT_KINDS], packed_attachments *packed,
                      arena *memory)
{
    size_t blocks = 1, index_size = WORD, data_size = 0;
    for (attachment kind = 0; kind < ATTACHMENT_KINDS; kind++) {
        blocks += attachments[kind].count;
        index_size += attachments[kind].count ? 2 * WORD : 0;
        for (size_t i = 0; i < attachments[kind].count; i++)
            data_size += attachments[kind].items[i].size;
    }
    *packed = (packed_attachments){0};
    if (blocks == 1)
        return true;

    uint8_t *sizes = arena_alloc(memory, blocks, WORD);
    uint8_t *index = arena_alloc(memory, index_size + data_size, 1);
    if (!sizes || !index)
        return false;
    *packed = (packed_attachments){{sizes, blocks * WORD}, {index, index_size + data_size}};

    uint8_t *data = index + index_size;
    sizes = put_word(sizes, index_size);
    index = put_word(index, MAGIC);
    for (attachment kind = 0; kind < ATTACHMENT_KINDS; kind++) {
        const blob_list list = attachments[kind];
        if (list.count > 0)
            index = put_word(put_word(index, load_be(kinds[kind].code, WORD)), list.count);
        for (size_t i = 0; i < list.count; i++) {
            sizes = put_word(sizes, list.items[i].size);
            data = mempcpy(data, list.items[i].data, list.items[i].size);
        }
    }
    return true;
}
