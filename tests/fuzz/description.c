/* Text in the tags that the TIFF dialects read, on a stack of one-pixel pages. */
#include "codec/tiff/description.h"
#include "codec/codec.h"
#include "codec/tiff/dialects/xml.h"
#include "codec/tiff/directory.h"
#include "codec/tiff/ome_description.h"
#include "fuzz.h"

#include <stdlib.h>
#include <string.h>
#include <tiff.h>

enum { PAGES = 12, TAG_FEI = 34682, TAG_ZEISS_SEM = 34118 };

static const char *stack_with_text(uint16_t tag, const char *text)
{
    tiff_directory d = {0};
    directory_set_number(&d, TIFFTAG_IMAGEWIDTH, FIELD_LONG, 1);
    directory_set_number(&d, TIFFTAG_IMAGELENGTH, FIELD_LONG, 1);
    directory_set_number(&d, TIFFTAG_BITSPERSAMPLE, FIELD_SHORT, 16);
    directory_set_number(&d, TIFFTAG_PHOTOMETRIC, FIELD_SHORT, PHOTOMETRIC_MINISBLACK);
    directory_set_number(&d, TIFFTAG_STRIPOFFSETS, FIELD_LONG, 2); /* any two bytes will do */
    directory_set_number(&d, TIFFTAG_STRIPBYTECOUNTS, FIELD_LONG, 2);
    directory_set(&d, tag, FIELD_ASCII, text, strlen(text) + 1);

    char *bytes;
    size_t size;
    FILE *out = open_memstream(&bytes, &size);
    fuzz_require(out, "memory lasts");
    int64_t position = directory_write_file_header(&d, out);
    for (int page = 1; page <= PAGES; page++) {
        const int64_t next = page < PAGES ? position + directory_size(&d) : 0;
        position += directory_write(&d, out, position, next);
    }
    fclose(out);
    const char *path = fuzz_file(bytes, size);
    free(bytes);
    return path;
}

static void check_written(const image_info *info, arena *memory)
{
    const char *text = description_format(info, info->range, memory);
    image_info again = image_info_make(IMF_U16, 1, 1, 1);
    fuzz_require(text && description_parse(text, &again, memory), "memory lasts");
    fuzz_require(description_count(text, "channels", 1) == info->shape.channels &&
                     description_count(text, "frames", 1) == info->shape.frames &&
                     again.shape.pixel_depth == info->shape.pixel_depth &&
                     again.range.high == info->range.high,
                 "ImageJ's description reads back");

    const char *xml = ome_description_format(&info->shape, memory);
    const xml_element *root;
    error err;
    fuzz_require(xml && xml_parse(xml, (xml_options){0}, memory, &root, &err),
                 "our OME-XML is well formed");
}

static void check_stack(const char *path)
{
    error err;
    image_source *source = codec_open(path, &(read_options){.series = SERIES_ALL}, NULL, &err);
    if (!source)
        return;
    const imf_image *shape = &source->info.shape;
    fuzz_require(shape->channels > 0 && shape->depth > 0 && shape->frames > 0, "it has a slice");
    fuzz_require(!shape->unit || (shape->pixel_width > 0 && shape->pixel_height > 0),
                 "a calibrated pixel has a size");
    arena memory = {0};
    check_written(&source->info, &memory);
    arena_free(&memory);
    source->close(source);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const uint16_t tags[] = {TIFFTAG_IMAGEDESCRIPTION, TAG_FEI, TAG_ZEISS_SEM};
    char *text = fuzz_text(data, size);
    for (size_t i = 0; i < COUNT_OF(tags); i++)
        check_stack(stack_with_text(tags[i], text));
    free(text);
    return 0;
}
