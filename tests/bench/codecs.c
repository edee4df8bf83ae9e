/* Times our PNG codec against libpng's defaults on one core: bench_codecs PHOTOGRAPH [FOLDER].
 * Both read the file that libpng wrote. No time is reported unless every pixel came back. */
#include "base/parallel.h"
#include "codec/codec.h"
#include "codec/pixels/interleave.h"
#include "image/memory_image.h"

#include <limits.h>
#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { REPEATS = 3 };

/* The same pixels, as each codec likes them. */
typedef struct picture {
    memory_image *planar;
    uint8_t *interleaved;
    size_t row_bytes;
} picture;

typedef void codec_step(const picture *, const char *path);

static error err;

static void require(bool holds, const char *complaint)
{
    if (holds)
        return;
    fprintf(stderr, "bench_codecs: %s\n", complaint);
    exit(EXIT_FAILURE);
}

static picture new_picture(const imf_image *shape)
{
    const image_info info = image_info_make(IMF_U8, shape->width, shape->height, 3);
    const size_t row_bytes = (size_t)shape->width * 3;
    const picture p = {memory_image_new(&info), calloc(row_bytes, shape->height), row_bytes};
    require(p.planar && p.interleaved, "out of memory");
    return p;
}

static const imf_image *shape_of(const picture *p)
{
    return &p->planar->source.info.shape;
}

static void interleave(const picture *p)
{
    const slice from = memory_image_slice(p->planar, 0);
    for (int32_t y = 0; y < shape_of(p)->height; y++)
        pixels_join(&from, y, p->interleaved + y * p->row_bytes);
}

static void read_ours(const picture *p, const char *path)
{
    const slice into = memory_image_slice(p->planar, 0);
    image_source *source = codec_open(path, &(read_options){.max_pixels = INT64_MAX}, NULL, &err);
    require(source && source->read(source, 0, &into, &err), err.message);
    source->close(source);
}

static void write_ours(const picture *p, const char *path)
{
    const slice from = memory_image_slice(p->planar, 0);
    image_sink *sink =
        codec_create(path, &p->planar->source.info, &(write_options){.format = FORMAT_PNG}, &err);
    require(sink && sink->write(sink, &from, &(slice_facts){0}, &err) && sink->finish(sink, &err),
            err.message);
    sink->close(sink);
}

/* With no handler of ours, libpng ends the program at an error. */
static void read_libpng(const picture *p, const char *path)
{
    FILE *file = fopen(path, "rb");
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop header = png_create_info_struct(png);
    require(file && header, "cannot read with libpng");
    png_init_io(png, file);
    png_read_info(png, header);
    require(png_get_rowbytes(png, header) == p->row_bytes, "the rows have another size");
    for (int32_t y = 0; y < shape_of(p)->height; y++)
        png_read_row(png, p->interleaved + y * p->row_bytes, NULL);
    png_read_end(png, NULL);
    png_destroy_read_struct(&png, &header, NULL);
    fclose(file);
}

static void write_libpng(const picture *p, const char *path)
{
    FILE *file = fopen(path, "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop header = png_create_info_struct(png);
    require(file && header, "cannot write with libpng");
    png_init_io(png, file);
    png_set_IHDR(png, header, shape_of(p)->width, shape_of(p)->height, 8, PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, header);
    for (int32_t y = 0; y < shape_of(p)->height; y++)
        png_write_row(png, p->interleaved + y * p->row_bytes);
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &header);
    require(fclose(file) == 0, "cannot write with libpng");
}

/* Processor time, the kernel's included, which other programs disturb less than the clock's. */
static double best_ms(codec_step *step, const picture *p, const char *path)
{
    double best = INFINITY;
    for (int i = 0; i < REPEATS; i++) {
        const clock_t start = clock();
        step(p, path);
        best = fmin(best, (double)(clock() - start) * 1e3 / CLOCKS_PER_SEC);
    }
    return best;
}

/* Also wipes the copy, so that the next reader has to fill it again. */
static void require_same(const picture *copy, const picture *original, const char *complaint)
{
    const size_t size = original->row_bytes * shape_of(original)->height;
    require(memcmp(copy->interleaved, original->interleaved, size) == 0, complaint);
    memset(copy->interleaved, 0, size);
}

static double take_megabytes(const char *path)
{
    struct stat status;
    require(stat(path, &status) == 0 && unlink(path) == 0, "a file has gone");
    return (double)status.st_size / 1e6;
}

static picture load_photograph(const char *path)
{
    image_source *source = codec_open(path, &(read_options){.max_pixels = INT64_MAX}, NULL, &err);
    require(source, err.message);
    const imf_image *shape = &source->info.shape;
    require(shape->type == IMF_U8 && image_plane_count(shape) == 3, "give an 8-bit RGB photograph");
    const picture p = new_picture(shape);
    source->close(source);
    read_ours(&p, path);
    interleave(&p);
    return p;
}

static void free_picture(const picture *p)
{
    memory_image_free(p->planar);
    free(p->interleaved);
}

int main(int argc, char **argv)
{
    require(argc == 2 || argc == 3, "usage: bench_codecs PHOTOGRAPH [FOLDER]");
    char ours[PATH_MAX], theirs[PATH_MAX];
    snprintf(ours, sizeof ours, "%s/bench-%d-ours.png", argc == 3 ? argv[2] : ".", getpid());
    snprintf(theirs, sizeof theirs, "%s/bench-%d-libpng.png", argc == 3 ? argv[2] : ".", getpid());
    parallel_set_threads(1);
    const picture photo = load_photograph(argv[1]), copy = new_picture(shape_of(&photo));

    const double their_write = best_ms(write_libpng, &photo, theirs);
    const double our_write = best_ms(write_ours, &photo, ours);
    read_libpng(&copy, ours);
    require_same(&copy, &photo, "libpng reads other pixels from our file");
    const double their_read = best_ms(read_libpng, &copy, theirs);
    require_same(&copy, &photo, "libpng reads other pixels from its own file");
    const double our_read = best_ms(read_ours, &copy, theirs);
    interleave(&copy);
    require_same(&copy, &photo, "we read other pixels from libpng's file");
    const double their_size = take_megabytes(theirs), our_size = take_megabytes(ours);

    printf("%dx%d RGB, processor time on one core, best of %d\n", shape_of(&photo)->width,
           shape_of(&photo)->height, REPEATS);
    printf("             libpng  imgfilter\n");
    printf("write, ms %9.1f %10.1f  %.1f times as fast\n", their_write, our_write,
           their_write / our_write);
    printf("read, ms  %9.1f %10.1f  %.2f times as fast\n", their_read, our_read,
           their_read / our_read);
    printf("file, MB  %9.2f %10.2f  %+.1f%%\n", their_size, our_size,
           100 * (our_size / their_size - 1));
    free_picture(&photo);
    free_picture(&copy);
    return EXIT_SUCCESS;
}
