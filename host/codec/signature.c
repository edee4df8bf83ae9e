#include "codec/signature.h"

#include <string.h>

typedef struct signature {
    size_t offset;
    const char *bytes;
    size_t size;
    file_format format;
    const char *description; /* of what we do not read */
    bool is_for_bio_formats; /* a microscope's format that Bio-Formats converts */
} signature;

#define AT(at, text) .offset = (at), .bytes = (text), .size = sizeof(text) - 1

static const signature signatures[] = {
    {AT(8, "CR\2"), .description = "a Canon raw file"}, /* which starts like a TIFF */
    {AT(12, "CgBI"), .description = "Apple's own variant of PNG, for apps"},
    {AT(0, "\x89PNG\r\n\x1a\n"), .format = FORMAT_PNG},
    {AT(0, "\xff\xd8\xff\xf7"), .description = "a JPEG-LS image"},
    {AT(0, "\xff\xd8\xff"), .format = FORMAT_JPEG},
    {AT(0, "II*\0"), .format = FORMAT_TIFF},
    {AT(0, "MM\0*"), .format = FORMAT_TIFF},
    {AT(0, "II+\0"), .format = FORMAT_TIFF},
    {AT(0, "MM\0+"), .format = FORMAT_TIFF},
    {AT(8, "WEBP"), .description = "a WebP image"},
    {AT(4, "ftypavi"), .description = "an AVIF image"},
    {AT(4, "ftyphei"), .description = "a HEIC image"},
    {AT(4, "ftypmif1"), .description = "a HEIF image"},
    {AT(4, "ftyp"), .description = "a video or a raw photograph"},
    {AT(4, "JXL "), .description = "a JPEG XL image"},
    {AT(0, "\xff\x0a"), .description = "a JPEG XL image"},
    {AT(4, "jP  "), .description = "a JPEG 2000 image"},
    {AT(0, "GIF8"), .description = "a GIF image"},
    {AT(0, "BM"), .description = "a BMP image"},
    {AT(0, "8BPS"), .description = "a Photoshop document"},
    {AT(0, "%PDF"), .description = "a PDF document"},
    {AT(0, "ZISRAWFILE"), .description = "a Zeiss CZI file", .is_for_bio_formats = true},
    {AT(0, "\xda\xce\xbe\x0a"), .description = "a Nikon ND2 file", .is_for_bio_formats = true},
    {AT(0, "\x70\0\0\0"), .description = "a Leica LIF file", .is_for_bio_formats = true},
    {AT(0, "SIMPLE  ="), .description = "a FITS image"},
    {AT(0, "PK\3\4"), .description = "a ZIP archive"},
    {AT(0, "\x1f\x8b"), .description = "a gzip archive"},
    {AT(0, "\0\5\x16\7"), .description = "a macOS AppleDouble sidecar"},
    {AT(0, "version https://git-lfs"), .description = "a Git LFS pointer"},
};

static bool matches(const signature *s, blob head)
{
    return s->offset + s->size <= head.size &&
           memcmp(head.data + s->offset, s->bytes, s->size) == 0;
}

static bool is_damaged_png(blob head)
{
    return matches(&(signature){AT(1, "PNG")}, head) || matches(&(signature){AT(12, "IHDR")}, head);
}

static bool is_markup(blob head)
{
    size_t i = 0;
    while (i + 1 < head.size && strchr(" \t\r\n\xef\xbb\xbf", head.data[i]))
        i++;
    return head.data[i] == '<';
}

file_format signature_identify(blob head, error *err)
{
    if (head.size == 0) {
        error_set(err, IMF_ERR_READ, "the file is empty");
        return FORMAT_NONE;
    }
    const signature *found = NULL;
    for (size_t i = 0; i < COUNT_OF(signatures) && !found; i++)
        if (matches(&signatures[i], head))
            found = &signatures[i];
    if (found && found->format != FORMAT_NONE)
        return found->format;

    if (!found && is_damaged_png(head))
        error_set(err, IMF_ERR_READ,
                  "it is a PNG whose signature is damaged, as by a transfer as text");
    else if (found && found->is_for_bio_formats)
        error_set(err, IMF_ERR_READ,
                  "it is %s; convert it to OME-TIFF with Bio-Formats: bfconvert IN OUT.ome.tif",
                  found->description);
    else if (found || is_markup(head))
        error_set(err, IMF_ERR_READ, "it is %s; imgfilter reads PNG, JPEG and TIFF",
                  found ? found->description : "a web page or other HTML or XML text");
    else
        error_set(err, IMF_ERR_READ, "it is not a PNG, JPEG or TIFF image");
    return FORMAT_NONE;
}
