/* The files of an OME-TIFF set: the input, and the neighbours in its folder that its XML names. */
#ifndef CODEC_TIFF_DIALECTS_OME_SET_H
#define CODEC_TIFF_DIALECTS_OME_SET_H

#include "codec/tiff/dialects/dialect.h"
#include "codec/tiff/dialects/xml.h"

typedef struct ome_member {
    const char *name;
    int32_t number; /* as in a plane_place */
    const uint64_t *directories;
    int32_t page_count;
} ome_member;

typedef struct ome_set {
    const dialect_input *in;
    const xml_element *root;   /* of the XML that describes the images */
    const char *metadata_name; /* the file that has that XML, if it is not the input */
    const char *own_uuid;      /* or NULL */
    const char *own_name;      /* what the XML calls the input, which may have been renamed since */
    ome_member input;
    void *neighbors;    /* a search tree of those that have been opened */
    const char **paths; /* the source's other_files */
    int64_t page_count; /* of the input and those neighbours */
} ome_set;

/* Starts from the input's own XML, and follows it to another file's if it says to. Close the set
 * even after a failure. */
bool ome_set_open(ome_set *set, const dialect_input *in, const xml_element *own_root, error *err);
void ome_set_close(ome_set *set);

/* Whether a TiffData element's pages are in the input. */
bool ome_set_is_in_input(const ome_set *set, const xml_element *tiff_data);

/* The file that has a TiffData element's pages. A neighbour is added to the source's other_files.
 */
const ome_member *ome_set_member(ome_set *set, const xml_element *tiff_data, error *err);

#endif
