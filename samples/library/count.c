/* Counts the nuclei in a micrograph, and writes their mask.
 *
 *     cc count.c -o count $(pkg-config --cflags --libs libimgfilter)
 *     ./count nuclei.tif mask.png */
#include <imgfilter/imgfilter.h>

#include <stdio.h>

static const char STEPS[] = "gaussian sigma=2 + threshold method=otsu + watershed + keep as=mask"
                            " + particles min-size=30 redirect=@input";

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: count IMAGE MASK\n", stderr);
        return 2;
    }
    imgfilter_error err;
    imgfilter_context *context = imgfilter_context_new(NULL, &err);
    imgfilter_chain *chain = context ? imgfilter_chain_parse(context, STEPS, &err) : NULL;
    imgfilter_run *run = chain ? imgfilter_run_new(chain, NULL, &err) : NULL;
    const imgfilter_array *image = run ? imgfilter_read(context, argv[1], NULL, &err) : NULL;

    const bool ok = image && imgfilter_run_set_array(run, NULL, image, &err) &&
                    imgfilter_run_execute(run, &err) &&
                    imgfilter_write(context, argv[2], imgfilter_run_image(run, "mask"), NULL, &err);
    if (ok)
        printf("%lld nuclei\n", (long long)imgfilter_run_table(run, NULL)->row_count);
    else
        fprintf(stderr, "count: %s\n", err.message);

    imgfilter_array_unref(image);
    imgfilter_run_free(run);
    imgfilter_chain_free(chain);
    imgfilter_context_free(context);
    return ok ? 0 : 1;
}
