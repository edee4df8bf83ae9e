#include "test_movies.h"

#include "masks.h"
#include "support/chains.h"

#include "graph/run.h"

#include <string.h>

/* Frames of noise, each with its own range and share of bright pixels. Some are flat. */
static memory_image *random_movie(random_state *r, imf_type type)
{
    const bool is_wide = random_between(r, 0, 4) == 0;
    image_info info = image_info_make(type, random_between(r, 1, is_wide ? 700 : 70),
                                      random_between(r, 1, is_wide ? 5 : 40), 1);
    info.shape.frames = random_between(r, 2, 12);
    memory_image *movie = memory_image_new(&info);
    ck_assert_ptr_nonnull(movie);
    for (int z = 0; z < info.shape.frames; z++) {
        const int dark = random_between(r, 0, 100), share = random_between(r, -1, 6);
        for (int i = 0; share >= 0 && i < width_of(movie) * height_of(movie); i++) {
            const int value =
                dark + random_between(r, 0, 20) + (random_between(r, 0, 9) < share ? 120 : 0);
            set_sample(movie, i % width_of(movie), i / width_of(movie), z, (float)value);
        }
    }
    return movie;
}

static const char *const movie_chains[] = {
    "threshold + particles",
    "threshold + close count=2 + erode count=5 + fill-holes + particles",
    "threshold + dilate iterations=2 count=2 + skeletonize + outline + particles",
    "threshold method=otsu dark=false + particles exclude-edges=true min-size=2 type=gray32",
    "threshold lower=130 + particles summarize=true min-circularity=0.5 show=mask",
    "threshold stack-histogram=true + particles extra=median,integrated-density max-size=9",
    "threshold reset=false + particles extra=all include-holes=true",
    "threshold lower=130 + particles extra=all redirect=@input min-size=2",
    "threshold + particles extra=all redirect=@input summarize=true include-holes=true",
    ("keep as=movie + z-project method=max + keep as=still + use image=@movie + threshold + "
     "particles extra=all redirect=@still"),
};

START_TEST(frames_taken_together_give_what_each_gives_alone)
{
    random_state r = {(uint64_t)_i + 1};
    const char *text = movie_chains[_i];
    for (int trial = 0; trial < 18; trial++) {
        memory_image *movie = random_movie(&r, IMF_U8 + trial % 3);
        chain_result together = run_chain(text, movie, NULL);
        chain_result alone =
            try_chain_with(NULL, text, movie, &(run_options){.most_slices_per_call = 1});
        assert_ok(alone.image, alone.err);
        assert_same_image(together.image, alone.image, text);
        ck_assert_msg(strcmp(together.table, alone.table) == 0, "%s: the tables differ", text);
        chain_result_free(&together);
        chain_result_free(&alone);
        memory_image_free(movie);
    }
}

void add_movie_tests(TCase *tests)
{
    tcase_add_loop_test(tests, frames_taken_together_give_what_each_gives_alone, 0,
                        sizeof movie_chains / sizeof *movie_chains);
}
