/* libimgfilter: runs chains of filters on arrays and files, inside another program.
 *
 * A context holds the plugins and the devices. A chain is parsed once, and a run binds it to images
 * and holds the results. Any thread may call any function, on a shared context or chain too, but a
 * run belongs to one thread at a time. They may be freed in any order, and freeing NULL does
 * nothing. The library never prints, exits or handles a signal, and it leaves the thread's locale
 * and current CUDA device as it found them.
 *
 * After fork(), the child may go on with contexts and chains. It cannot use a GPU if the parent had
 * started CUDA, and is told so.
 *
 * A function that can fail returns NULL or false, and fills in `err` unless that is NULL.
 *
 * Structs grow only at their end. In those that the caller fills in, set `struct_size` to the size
 * of the struct; zero is the default of every other field, and NULL options are all defaults. */
#ifndef IMGFILTER_IMGFILTER_H
#define IMGFILTER_IMGFILTER_H

#include "plugin.h" /* for statuses, devices, and a filter's description */

#ifdef __cplusplus
extern "C" {
#endif

/* This struct never grows. */
typedef struct imgfilter_error {
    imf_status status;  /* IMF_ERR_ */
    char message[2048]; /* a sentence for the user, which may hold any bytes of a file's name */
} imgfilter_error;

/* The library's version: "0.2.0". */
const char *imgfilter_version(void);

/* The most threads that work on one image, in the whole process. 0, the default, is every CPU that
 * the process may use. Call it while nothing is being executed. */
void imgfilter_set_threads(int32_t count);

/* Contexts */

typedef struct imgfilter_context imgfilter_context;

enum {
    IMGFILTER_LOG_NOTICE = 1, /* something the user should know, such as a fallback to the CPU */
    IMGFILTER_LOG_VERBOSE = 2,
};

enum {
    /* Also search IMGFILTER_PLUGIN_PATH and ~/.local/lib/imgfilter/plugins, and compile plugins
     * with $CC, as the imgfilter command does. */
    IMGFILTER_USE_ENVIRONMENT = 1 << 0,
    IMGFILTER_VERBOSE = 1 << 1, /* log verbose lines too */
};

typedef struct imgfilter_context_options {
    uint32_t struct_size;
    uint32_t flags;
    const char *const *plugin_folders; /* searched first; ends with NULL */
    /* The folder that has the installed plugins and headers under it. The default is found from the
     * file that this library was loaded from. */
    const char *prefix;
    uint64_t gpu_memory_limit; /* in bytes, on each GPU, results that are still held included */
    /* May be called on any thread, and on several at once, but only during a call that uses the
     * context. It must not call the library. A line has no newline. */
    void (*log)(void *log_context, int32_t level, const char *line);
    void *log_context;
} imgfilter_context_options;

/* Loads the plugins. CUDA starts only when a run needs it. */
imgfilter_context *imgfilter_context_new(const imgfilter_context_options *options,
                                         imgfilter_error *err);
void imgfilter_context_free(imgfilter_context *context);

/* Gives back the memory that is kept for later runs, on the host and on every GPU. */
void imgfilter_context_trim(imgfilter_context *context);

/* The filters, from 0, and then NULL; keep, use, select and save are among them. A description
 * lasts as long as the context. Its names are spelt with -, and its functions are not for callers.
 */
const imf_filter *imgfilter_context_filter(const imgfilter_context *context, int32_t index);

/* A filter's parameters and columns, from 0, and then NULL. Use these in place of its arrays, whose
 * elements may be larger than your header says. */
const imf_param *imgfilter_filter_param(const imf_filter *f, int32_t index);
const imf_column *imgfilter_filter_column(const imf_filter *f, int32_t index);

/* Arrays */

enum {
    IMGFILTER_UINT8 = 1,
    IMGFILTER_UINT16 = 2,
    IMGFILTER_INT16 = 3,
    IMGFILTER_FLOAT32 = 4,
    /* Images of the types below are converted as they are read, and never come back. */
    IMGFILTER_BOOL = 5,    /* one byte; becomes a mask of 0 and 255 */
    IMGFILTER_INT8 = 6,    /* becomes INT16 */
    IMGFILTER_FLOAT16 = 7, /* these two become FLOAT32 */
    IMGFILTER_BFLOAT16 = 8,
    IMGFILTER_INT32 = 9, /* these four become FLOAT32, and are refused beyond +-2^24 */
    IMGFILTER_UINT32 = 10,
    IMGFILTER_INT64 = 11,
    IMGFILTER_UINT64 = 12,
    /* The types below are for a table's columns. An image of FLOAT64 is refused. */
    IMGFILTER_FLOAT64 = 13,
    IMGFILTER_TEXT = 14, /* const char * */
};

enum { IMGFILTER_IS_MASK = 1 << 0 }; /* set on a result that is known to hold only 0 and 255 */

/* An image in memory. The library never writes to the caller's, and has done with its pixels when
 * the call that reads them returns. */
typedef struct imgfilter_array {
    uint32_t struct_size;
    uint32_t flags;
    void *data;             /* the element whose indexes are all 0, aligned to its size */
    int32_t device;         /* IMF_DEVICE_ */
    int32_t gpu;            /* CUDA's number for the device */
    int32_t type;           /* IMGFILTER_UINT8 and so on */
    int32_t dimensions;     /* from 2 to 6 */
    const int64_t *shape;   /* a length for each dimension */
    const int64_t *strides; /* in elements, and of any sign; NULL is dense, the last fastest */
    /* A letter for each dimension, in any order: X and Y; Z; T for frames; C for channels; and S
     * for a pixel's colours, which are gray, gray and alpha, RGB, or RGBA. NULL is YX or ZYX, or if
     * the last of three or four dimensions is 1, 3 or 4 long, YXS or ZYXS. Three dimensions that
     * end in 2 must be named. */
    const char *axes;

    /* Calibration, as in imf_image; 0 or NULL where it is not known. The width needs a unit, and
     * the height's default is the width. */
    double pixel_width, pixel_height, pixel_depth, frame_interval;
    const char *unit, *time_unit;
    const char *y_unit, *z_unit; /* only where they differ from `unit` */

    /* An array of the library's, still held, from which this one takes all else that is known of an
     * image, as far as it fits: lookup tables, display ranges, the origin, intensity calibration,
     * the colour profile. In the library's own arrays it is the array itself. */
    const struct imgfilter_array *like;
} imgfilter_array;

/* These two count the references to an array of the library's, whose pixels the holder may change.
 * A GPU's array may be let go while any stream still has work on it: the next run on that GPU waits
 * for all its streams before it reuses the memory. */
const imgfilter_array *imgfilter_array_ref(const imgfilter_array *array);
void imgfilter_array_unref(const imgfilter_array *array);

/* Chains */

typedef struct imgfilter_chain imgfilter_chain;

/* From a text like that of a chain file: "gaussian sigma=2 + threshold method=otsu". */
imgfilter_chain *imgfilter_chain_parse(imgfilter_context *context, const char *text,
                                       imgfilter_error *err);

/* From words that need no quoting, and end with NULL: {"gaussian", "sigma=2", NULL}. */
imgfilter_chain *imgfilter_chain_from_words(imgfilter_context *context, const char *const *words,
                                            imgfilter_error *err);
void imgfilter_chain_free(imgfilter_chain *chain);

/* Runs */

typedef struct imgfilter_run imgfilter_run;

/* Where the work is done. The pixels are the same everywhere. */
enum {
    /* On the GPU that has the input. For an input on the host, wherever it should be faster. */
    IMGFILTER_ON_ANY = 0,
    IMGFILTER_ON_CPU = 1,
    IMGFILTER_ON_CUDA = 2,
};

enum {
    IMGFILTER_NO_IMAGE = 1 << 0, /* leave out a result that nobody wants, and save its cost */
    IMGFILTER_NO_TABLE = 1 << 1,
    IMGFILTER_NO_KEPT = 1 << 2,
    IMGFILTER_TO_GPU = 1 << 3, /* images come back on the GPU, wherever the input is */
    /* Images may come back as the filters left them, with padded rows and a plane for each colour,
     * which saves a copy. */
    IMGFILTER_ANY_STRIDES = 1 << 4,
    /* The same, but only for images on a GPU whose last axis has a pixel's colours. */
    IMGFILTER_COLOR_PLANES = 1 << 5,
};

enum { IMGFILTER_PALETTE_COLORS = 1, IMGFILTER_PALETTE_INDICES = 2 };
enum { IMGFILTER_COMPRESS_FAST = 1, IMGFILTER_COMPRESS_SMALL = 2, IMGFILTER_COMPRESS_NONE = 3 };

typedef struct imgfilter_options {
    uint32_t struct_size;
    uint32_t flags;
    int32_t on;  /* IMGFILTER_ON_ */
    int32_t gpu; /* CUDA's number for the GPU to use, if no array is on one */
    /* The caller's cudaStream_t, if arrays are on a GPU; NULL is the legacy default stream. The
     * work follows all that the stream holds, and is complete when the call returns. */
    void *stream;
    /* Called as slices are done, on any thread but never on two at once. */
    void (*progress)(void *progress_context, int64_t done, int64_t total);
    void *progress_context;

    /* For files that are read. */
    int64_t max_pixels; /* of one slice; the default is 2,000,000,000 */
    int32_t series;     /* from 1; without it, a file that holds several images is refused */
    int32_t palette;    /* IMGFILTER_PALETTE_: what is meant by a file that has one */

    /* For files that are written. */
    int32_t quality;     /* of a JPEG, from 1 to 100 */
    int32_t compression; /* IMGFILTER_COMPRESS_ */
} imgfilter_options;

imgfilter_run *imgfilter_run_new(const imgfilter_chain *chain, const imgfilter_options *options,
                                 imgfilter_error *err);
void imgfilter_run_free(imgfilter_run *run);

/* These give the run its input if `name` is NULL, and otherwise the image that the chain calls
 * @name. Giving a name again replaces the image. The description is copied, and the pixels must
 * stay until the run has been executed. All arrays that are on a GPU must be on the same one. */
bool imgfilter_run_set_array(imgfilter_run *run, const char *name, const imgfilter_array *array,
                             imgfilter_error *err);
bool imgfilter_run_set_file(imgfilter_run *run, const char *name, const char *path,
                            imgfilter_error *err);

/* Computes the results, in place of any earlier ones. After a failure there are none. */
bool imgfilter_run_execute(imgfilter_run *run, imgfilter_error *err);

/* imgfilter_run_execute in two halves, so that the caller can work while a GPU does. Between them
 * the results exist, but their pixels on a GPU may be unwritten, and the inputs' are still being
 * read. If the wait fails, there are no results. Freeing or executing the run waits too. */
bool imgfilter_run_start(imgfilter_run *run, imgfilter_error *err);
bool imgfilter_run_wait(imgfilter_run *run, imgfilter_error *err);

/* Makes the run fail soon with IMF_ERR_CANCELLED, now and whenever it is executed again. Any thread
 * may call this at any time, and so may a signal handler. */
void imgfilter_run_cancel(imgfilter_run *run);

typedef struct imgfilter_column {
    const char *name;
    int32_t type;       /* IMGFILTER_INT64, IMGFILTER_FLOAT64 or IMGFILTER_TEXT */
    const void *values; /* one for each row; an empty cell is NaN or "" */
} imgfilter_column;

/* An image or a table. A save step writes no file here: what it saves is a result. */
typedef struct imgfilter_result {
    /* A keep step's as=, or a save step's to=. NULL for the chain's last image and last table. */
    const char *name;
    /* If a parameter is swept, there is an image for each value, and this is the value: "k=3". One
     * table has the rows of them all. Otherwise NULL. */
    const char *variant;
    /* NULL for a table. It is on the input's device, and dense unless a flag says otherwise. Its
     * axes are the input's, without any that the chain has reduced to 1, and with any that it has
     * added, placed as in TZCYXS. */
    const imgfilter_array *image;
    const imgfilter_column *const *columns; /* those of the CSV file, but for File */
    int32_t column_count;
    int64_t row_count;
} imgfilter_result;

/* The results, from 0, and then NULL. They last until the run is freed or executed again; to hold
 * an image longer, take a reference to it. */
const imgfilter_result *imgfilter_run_result(const imgfilter_run *run, int32_t index);

/* The result of that name, which may be NULL; the last, for a sweep. NULL if there is none. */
const imgfilter_array *imgfilter_run_image(const imgfilter_run *run, const char *name);
const imgfilter_result *imgfilter_run_table(const imgfilter_run *run, const char *name);

/* The JSON object that the imgfilter command reports for a file: each step's parameters, device and
 * findings, such as a threshold's level. It lasts as the results do. */
const char *imgfilter_run_report(imgfilter_run *run, imgfilter_error *err);

/* Files */

/* Reads a PNG, JPEG or TIFF file, into an array for the caller to unref. Its axes are those of
 * TZCYXS that are longer than 1, and Y and X. With IMGFILTER_TO_GPU, a JPEG is decoded there. */
const imgfilter_array *imgfilter_read(imgfilter_context *context, const char *path,
                                      const imgfilter_options *options, imgfilter_error *err);

/* Writes the format that the path's extension names. The file appears whole or not at all. */
bool imgfilter_write(imgfilter_context *context, const char *path, const imgfilter_array *array,
                     const imgfilter_options *options, imgfilter_error *err);

#ifdef __cplusplus
}
#endif

#endif
