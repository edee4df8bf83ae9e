#include "codec/tiff/dialects/ome_set.h"

#include "base/paths.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>

enum { MAX_COMPANION_BYTES = 1 << 30 };

static bool are_equal(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

/* NULL if it is missing or empty. */
static const char *file_name_in(const xml_element *element, const char *attribute)
{
    const char *name = xml_attribute(element, attribute);
    if (name && strncmp(name, "./", 2) == 0)
        name += 2;
    return name && *name ? name : NULL;
}

/* A file from elsewhere must not make us read beyond its own folder. */
static const char *neighbor_path(const ome_set *set, const char *name, error *err)
{
    decoder *d = set->in->decoder;
    const char *own_path = d->file.path;
    if (path_is_dash(own_path)) {
        error_set(err, IMF_ERR_READ, "a set of files cannot be read from standard input");
        return NULL;
    }
    if (strpbrk(name, "/\\")) {
        error_set(err, IMF_ERR_READ, "only files in the same folder are read");
        return NULL;
    }
    const int folder_length = (int)(path_leaf(own_path) - own_path);
    const char *prefix = folder_length == 0 && path_is_dash(name) ? "./" : "";
    const char *path = arena_printf(&d->memory, "%.*s%s%s", folder_length, own_path, prefix, name);
    struct stat status;
    if (!path)
        (void)fail_memory(err);
    else if (stat(path, &status) != 0)
        error_set(err, IMF_ERR_READ, "cannot read: %s", strerror(errno));
    else if (!S_ISREG(status.st_mode))
        error_set(err, IMF_ERR_READ, "it is not a plain file");
    else
        return path;
    return NULL;
}

/* Returns the file's number, from 1; or 0 for lack of memory. */
static int32_t add_other_file(ome_set *set, const char *path)
{
    decoder *d = set->in->decoder;
    const int32_t count = d->source.other_file_count;
    if (count > 0 && strcmp(set->paths[0], path) == 0)
        return 1; /* the file that has the XML */
    const bool is_full = (count & (count - 1)) == 0;
    if (is_full) {
        const char **paths = arena_alloc(&d->memory, 2 * (size_t)count + 1, sizeof *paths);
        if (!paths)
            return 0;
        for (int32_t i = 0; i < count; i++)
            paths[i] = set->paths[i];
        d->source.other_files = set->paths = paths;
    }
    set->paths[count] = path;
    return ++d->source.other_file_count;
}

static bool open_tiff(tiff_file *file, const char *path, error *err)
{
    if (!tiff_file_open_path(file, path, err) || !tiff_file_list_pages(file, err))
        return false;
    if (file->has_lost_pages)
        return fail_lost_page(err);
    return true;
}

/* A name alone could be that of a file from another experiment. */
static bool check_uuid(const xml_element *root, const char *expected, error *err)
{
    const char *uuid = xml_attribute(root, "UUID");
    if (uuid && expected && *expected && strcmp(uuid, expected) != 0)
        return fail_read(err, "it belongs to another set, as its UUID shows");
    return true;
}

/* The XML is another TIFF's description, or else the whole of a companion file. */
static bool parse_metadata_file(ome_set *set, const char *path, error *err)
{
    const char *dot = strrchr(path_leaf(path), '.');
    const bool is_companion = dot && (!strcasecmp(dot, ".ome") || !strcasecmp(dot, ".xml"));
    tiff_file file = {0};
    size_t size;
    char *loaded = NULL;
    const char *text = NULL;
    if (is_companion)
        text = loaded = input_file_load(path, MAX_COMPANION_BYTES, &size, err);
    else if (open_tiff(&file, path, err))
        text = tiff_file_text(&file, 0, TIFFTAG_IMAGEDESCRIPTION, set->in->scratch);

    const bool parsed =
        text && xml_parse(text, (xml_options){0}, set->in->scratch, &set->root, err);
    if (text && !parsed)
        error_add_context(err, "its OME-XML is damaged");
    free(loaded);
    tiff_file_close(&file);
    return parsed;
}

static bool follow_binary_only(ome_set *set, const xml_element *binary_only, error *err)
{
    const char *path = neighbor_path(set, set->metadata_name, err);
    if (!path || !parse_metadata_file(set, path, err) ||
        !check_uuid(set->root, xml_attribute(binary_only, "UUID"), err))
        return false;
    if (!xml_child(set->root, "Image"))
        return fail_read(err, "it describes no image");
    if (!add_other_file(set, path))
        return fail_memory(err);
    return true;
}

/* Finds what the XML calls the input. A UUID counts for more than a name, since files get renamed;
 * and XML that names only one file, with no UUID to go by, is about the file that it is in. */
static const char *find_own_name(const ome_set *set)
{
    const char *leaf = path_leaf(set->in->decoder->file.path), *best = NULL, *first = NULL;
    int best_score = 0;
    bool could_be_first = !set->metadata_name;
    for (const xml_element *image = xml_child(set->root, "Image"); image; image = xml_next(image)) {
        const xml_element *data = xml_child(xml_child(image, "Pixels"), "TiffData");
        for (; data; data = xml_next(data)) {
            const xml_element *uuid = xml_child(data, "UUID");
            const char *name = file_name_in(uuid, "FileName");
            first = first ? first : name;
            if (!are_equal(name, first) || (set->own_uuid && *uuid->text))
                could_be_first = false;
            if (!name)
                continue;
            const int score = 2 * are_equal(uuid->text, set->own_uuid) + are_equal(name, leaf);
            if (score > best_score) {
                best_score = score;
                best = name;
            }
        }
    }
    return !best && could_be_first ? first : best;
}

bool ome_set_open(ome_set *set, const dialect_input *in, const xml_element *own_root, error *err)
{
    const xml_element *binary_only = xml_child(own_root, "BinaryOnly");
    const tiff_file *file = in->file;
    *set = (ome_set){.in = in,
                     .root = own_root,
                     .metadata_name = file_name_in(binary_only, "MetadataFile"),
                     .own_uuid = xml_attribute(own_root, "UUID"),
                     .input = {.directories = file->directories, .page_count = file->page_count},
                     .page_count = file->page_count};
    if (set->metadata_name && !follow_binary_only(set, binary_only, err))
        return fail_within(err, "its dimensions are in %s", set->metadata_name);
    set->own_name = find_own_name(set);
    return true;
}

static void leave_to_arena(void *member)
{
    (void)member;
}

void ome_set_close(ome_set *set)
{
    tdestroy(set->neighbors, leave_to_arena);
}

bool ome_set_is_in_input(const ome_set *set, const xml_element *tiff_data)
{
    const xml_element *uuid = xml_child(tiff_data, "UUID");
    const char *name = file_name_in(uuid, "FileName");
    if (name)
        return are_equal(name, set->own_name);
    if (uuid && *uuid->text && set->own_uuid)
        return are_equal(uuid->text, set->own_uuid);
    return !set->metadata_name;
}

static bool check_member_uuid(const tiff_file *file, const char *expected, error *err)
{
    arena memory = {0};
    const char *text = tiff_file_text(file, 0, TIFFTAG_IMAGEDESCRIPTION, &memory);
    const xml_element *root;
    bool ok = true;
    if (xml_parse(text, (xml_options){.root_only = true}, &memory, &root, err))
        ok = check_uuid(root, expected, err);
    else if (err->status == IMF_ERR_MEMORY)
        ok = false;
    arena_free(&memory);
    return ok;
}

static bool open_member(ome_set *set, ome_member *member, const char *uuid, error *err)
{
    const char *path = neighbor_path(set, member->name, err);
    tiff_file file = {0};
    bool opened = path != NULL;
    if (opened)
        opened = open_tiff(&file, path, err);
    if (opened)
        opened = check_member_uuid(&file, uuid, err);
    if (opened) {
        member->page_count = file.page_count;
        member->directories = arena_copy(set->in->scratch, file.directories,
                                         file.page_count * sizeof *file.directories);
        member->number = add_other_file(set, path);
        set->page_count += file.page_count;
    }
    tiff_file_close(&file);
    if (opened && (!member->directories || !member->number))
        return fail_memory(err);
    return opened;
}

static int compare_members(const void *a, const void *b)
{
    return strcmp(((const ome_member *)a)->name, ((const ome_member *)b)->name);
}

const ome_member *ome_set_member(ome_set *set, const xml_element *tiff_data, error *err)
{
    if (ome_set_is_in_input(set, tiff_data))
        return &set->input;
    const xml_element *uuid = xml_child(tiff_data, "UUID");
    const char *name = file_name_in(uuid, "FileName");
    const ome_member wanted = {.name = name ? name : set->metadata_name};
    if (!wanted.name) {
        error_set(err, IMF_ERR_READ, "some of its planes are in a file that it does not name");
        return NULL;
    }
    const ome_member *const *known = tfind(&wanted, &set->neighbors, compare_members);
    if (known)
        return *known;

    ome_member *member = arena_copy(set->in->scratch, &wanted, sizeof wanted);
    if (!member || !tsearch(member, &set->neighbors, compare_members)) {
        (void)fail_memory(err);
        return NULL;
    }
    if (open_member(set, member, uuid ? uuid->text : NULL, err))
        return member;
    error_add_context(err, "some of its planes are in %s", member->name);
    return NULL;
}
