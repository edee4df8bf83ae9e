#include "codec/roi/roi.h"

#include "base/paths.h"
#include "codec/input_file.h"
#include "codec/roi/libzip.h"

#include <stdlib.h>
#include <strings.h>

/* The most that a file may hold, and that a zip may unpack to. */
enum { MAX_MEBIBYTES = 512 };
static const size_t MAX_BYTES = (size_t)MAX_MEBIBYTES << 20;

static bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

bool roi_path_is_single(const char *path)
{
    return has_extension(path, ".roi");
}

bool roi_path_is_set(const char *path)
{
    return has_extension(path, ".zip");
}

static bool fail_zip(zip_error_t *why, error *err)
{
    if (libzip->zip_error_code_zip(why) == ZIP_ER_MEMORY)
        return fail_memory(err);
    return fail_read(err, "cannot read it as a zip: %s", libzip->zip_error_strerror(why));
}

static bool fail_too_large(error *err)
{
    return fail_read(err, "it holds more than the %d MiB that ROIs may take", MAX_MEBIBYTES);
}

/* An archive made on a Mac has a hidden ._NAME.roi beside each. */
static bool is_roi_entry(const zip_stat_t *entry)
{
    return roi_path_is_single(entry->name) && strncmp(path_leaf(entry->name), "._", 2) != 0;
}

/* Asks for a byte more than the stated size, so that libzip reaches the end and checks the sum. */
static bool unpack(zip_t *zip, const zip_stat_t *entry, uint8_t *into, error *err)
{
    zip_file_t *file = libzip->zip_fopen_index(zip, entry->index, 0);
    if (!file)
        return fail_zip(libzip->zip_get_error(zip), err);
    const zip_int64_t size = libzip->zip_fread(file, into, entry->size);
    bool ok = size >= 0 && (zip_uint64_t)size == entry->size &&
              libzip->zip_fread(file, into + size, 1) == 0;
    if (!ok && libzip->zip_error_code_zip(libzip->zip_file_get_error(file)) != ZIP_ER_OK)
        fail_zip(libzip->zip_file_get_error(file), err);
    else if (!ok)
        error_set(err, IMF_ERR_READ, "it does not unpack to the size that the zip states");
    libzip->zip_fclose(file);
    return ok;
}

static bool read_entry(roi_list *list, zip_t *zip, const zip_stat_t *entry, error *err)
{
    uint8_t *content = malloc(entry->size + 1);
    if (!content)
        return fail_memory(err);
    stored_roi *r = &list->items[list->count];
    bool ok = unpack(zip, entry, content, err);
    if (ok)
        ok = roi_parse(r, (blob){content, entry->size}, entry->name, &list->memory, err);
    free(content);
    if (!ok)
        return fail_within(err, "%s", entry->name);
    r->abi.number = ++list->count;
    return true;
}

static bool read_entries(roi_list *list, zip_t *zip, error *err)
{
    const zip_uint64_t entries = (zip_uint64_t)libzip->zip_get_num_entries(zip, 0);
    size_t count = 0, bytes = 0;
    zip_stat_t entry;
    for (zip_uint64_t i = 0; i < entries; i++) {
        if (libzip->zip_stat_index(zip, i, 0, &entry) != 0)
            return fail_zip(libzip->zip_get_error(zip), err);
        if (!is_roi_entry(&entry))
            continue;
        if (entry.size > MAX_BYTES - bytes)
            return fail_too_large(err);
        bytes += entry.size;
        count++;
    }
    if (count == 0 && entries > 0)
        return fail_read(err, "the zip holds no .roi file");

    list->items = arena_alloc(&list->memory, count, sizeof(stored_roi));
    if (!list->items)
        return fail_memory(err);
    for (zip_uint64_t i = 0; i < entries; i++) {
        if (libzip->zip_stat_index(zip, i, 0, &entry) != 0)
            return fail_zip(libzip->zip_get_error(zip), err);
        if (is_roi_entry(&entry) && !read_entry(list, zip, &entry, err))
            return false;
    }
    return true;
}

bool roi_list_parse_set(roi_list *list, blob content, error *err)
{
    if (content.size == 0)
        return fail_read(err, "the file is empty");
    if (!libzip_load(err))
        return false;
    zip_error_t why;
    libzip->zip_error_init(&why);
    zip_source_t *source = libzip->zip_source_buffer_create(content.data, content.size, 0, &why);
    zip_t *zip = source ? libzip->zip_open_from_source(source, ZIP_RDONLY, &why) : NULL;
    bool ok = false;
    if (zip) {
        ok = read_entries(list, zip, err);
        libzip->zip_discard(zip);
    } else {
        fail_zip(&why, err);
        libzip->zip_source_free(source);
    }
    libzip->zip_error_fini(&why);
    return ok;
}

static bool parse_file(roi_list *list, blob content, const char *path, error *err)
{
    if (content.size > MAX_BYTES)
        return fail_too_large(err);
    if (roi_path_is_set(path))
        return roi_list_parse_set(list, content, err);
    list->items = arena_alloc(&list->memory, 1, sizeof(stored_roi));
    if (!list->items)
        return fail_memory(err);
    if (!roi_parse(list->items, content, path, &list->memory, err))
        return false;
    /* A lone ROI selects on every slice, wherever it was drawn. */
    *list->items = (stored_roi){.abi = list->items->abi};
    list->items->abi.number = ++list->count;
    return true;
}

bool roi_list_read(roi_list *list, const char *path, error *err)
{
    size_t size;
    char *content = input_file_load(path, MAX_BYTES, &size, err);
    const bool ok = content && parse_file(list, (blob){(const uint8_t *)content, size}, path, err);
    free(content);
    if (!ok)
        return fail_within(err, "%s", path);
    return true;
}
