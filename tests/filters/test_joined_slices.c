#include "test_joined_slices.h"

#include "varied_images.h"

#include "graph/run.h"

#define STILL "keep as=movie + z-project method=max + keep as=still + use image=@movie + "
/* This second image lies within the movie's own memory. */
#define PART "substack frames=2 + keep as=part + use image=@input + "
#define OVAL "select roi=oval:5,3,25,20 + "

enum { ANY = IMF_GRAY | IMF_RGB, INTEGERS = IMF_GRAY8 | IMF_GRAY16 | IMF_RGB8 | IMF_RGB16 };

static const struct {
    const char *text;
    uint32_t types;
    int most_channels;
} chains[] = {
    {"z-project method=min", ANY, 2},
    {"z-project method=max group=3", ANY, 2},
    {"z-project method=mean group=2", ANY, 2},
    {"z-project method=std group=4", ANY, 2},
    {"z-project method=median group=3", ANY, 2},
    {"flip axis=vertical + z-project method=median", ANY, 2},
    {"bin x=1 y=1 z=3 method=max", ANY, 2},
    {"bin x=2 y=3 z=5 method=sum", ANY, 2},
    {"bin x=33 y=32 method=min", ANY, 1},
    {"montage columns=5 scale=1 border=2", ANY, 2},
    {"montage scale=0.12", ANY, 2},
    {"bleach-correction background=3", INTEGERS, 2},
    {OVAL "bleach-correction + substack frames=2-12-3", INTEGERS, 2},
    {"stack-to-rgb", IMF_GRAY, 3},
    {"stack-to-rgb luts=fire", IMF_GRAY, 1},
    {STILL "merge-channels c2=@still c3=@input rgb=true", IMF_GRAY, 1},
    {STILL "invert + merge-channels slot=2 c4=@input c6=@still rgb=true", IMF_GRAY, 1},
    {STILL "paste with=@still x=7 y=-9", ANY, 1},
    {"invert + paste with=@input x=-3 y=4", ANY, 2},
    {"select roi=3,4,20,9 + clear-outside", ANY, 2},
    {"convert type=gray8 + threshold + keep as=mask + use image=@input + fill with=@mask", ANY, 1},
    {STILL "formula value=a/b*mean(b) b=@still", ANY, 1},
    {PART "formula value=a/b b=@part", ANY, 1},
    {"convert type=gray8 + formula value=a+b b=@input", ANY, 1},
    {PART "paste with=@part x=9", ANY, 1},
    {OVAL "top-hat + convert type=gray8", ANY, 2},
    {"subtract-background radius=12", ANY, 1},
    {"subtract-background paraboloid=true", ANY, 2},
    {"select roi=3,4,20,9 + clahe block=9", ANY, 2},
    {"local-threshold method=phansalkar radius=3", IMF_GRAY8, 1},
    {"threshold stack-histogram=true", IMF_GRAY, 2},
    {OVAL "threshold stack-histogram=true", IMF_GRAY, 2},
    {OVAL "threshold reset=false", IMF_GRAY, 2},
    {OVAL "threshold method=intermodes", IMF_GRAY, 2},
    {"auto-threshold method=minimum", IMF_GRAY8, 1},
    {OVAL "auto-threshold method=otsu", IMF_GRAY8 | IMF_GRAY16, 2},
    {"select roi=3,4,20,9 + nan-background stack-histogram=true", IMF_GRAY32, 2},
    {"formula value=a*z+pow(a,t)", ANY, 2},
    {"formula value=(a-median(a))/std(a)", ANY, 2},
    {OVAL "invert + formula value=median(a)+mean(b)*min(a)-max(b) b=@input", ANY, 2},
    {STILL "convert type=gray16 + formula value=mean(a)-median(b) b=@still", ANY, 1},
    {"convert type=rgb", ANY, 2},
    {"convert type=rgb32 + channel index=2", ANY, 1},
    {"invert range=image + gamma + apply-lut", IMF_GRAY16, 3},
    {"invert range=image + calculate op=difference with=@input", ANY, 2},
    {STILL "calculate op=subtract with=@still float=true", ANY, 1},
    {"enhance-contrast saturated=9 + convert type=gray8", ANY, 2},
    {"enhance-contrast normalize=true", ANY, 2},
    {"enhance-contrast equalize=true", INTEGERS, 2},
    {OVAL "math op=min value=40 + enhance-contrast equalize=true", INTEGERS, 2},
    {"math op=divide value=9 + math op=add value=3 + enhance-contrast equalize=true", INTEGERS, 1},
    {OVAL "enhance-contrast normalize=true saturated=30", ANY, 2},
    {OVAL "enhance-contrast normalize=true stack-histogram=true + convert type=gray8", ANY, 2},
    {"variance + convert type=gray8", ANY, 3},
    {OVAL "smooth + convolve kernel=1,2,1 + gaussian + median + flip axis=horizontal", ANY, 2},
    {"select roi=3,4,20,9 + edges + max + math op=sqrt + gaussian sigma=9", ANY, 2},
    {"threshold + select roi=3,4,20,9 + close + outline + fill-holes + skeletonize", IMF_GRAY, 2},
    {"gaussian + threshold + distance-map type=gray32", IMF_GRAY, 2},
    {"gaussian + threshold + enlarge distance=4 + enlarge distance=-6", IMF_GRAY, 2},
    {"convert type=gray8 + math op=subtract value=240 + expand-labels distance=3", IMF_GRAY, 2},
    {"convert type=gray8 + math op=subtract value=240 + expand-labels distance=99", IMF_GRAY, 2},
    {"profile line=-3,2,30.5,31", IMF_GRAY | IMF_RGB8, 2},
    {"rotate + " OVAL "profile", IMF_GRAY | IMF_RGB8, 2},
    {"keep as=a + smooth + colocalize with=@a threshold=9", IMF_GRAY, 2},
    {STILL OVAL "colocalize with=@still with-channel=1", IMF_GRAY, 2},
    {"channel index=1 + colocalize with=@input with-channel=2", IMF_RGB, 1},
    {"formula value=t%3?a:0 + convert type=gray8 + math op=divide value=40 + regions extra=all "
     "redirect=@input",
     IMF_GRAY, 2},
    {STILL "regions labels=@still extra=centroid,feret", IMF_GRAY, 1},
    {"measure limit=otsu extra=area-fraction", IMF_GRAY, 2},
    {"measure lower=9 upper=30000", IMF_GRAY, 2},
    {"measure extra=integrated-density", IMF_GRAY | IMF_RGB8, 2},
    {OVAL "measure", IMF_GRAY | IMF_RGB8, 2},
};

/* With keep_slices all lie in one buffer, as those of an array do. */
static const run_options groupings[] = {
    {.most_slices_per_call = 1}, {.most_slices_per_call = 7}, {.keep_slices = true}};

static memory_image *random_movie(random_state *r, uint32_t types, int most_channels, int frames)
{
    image_info info = varied_shape(r);
    while (!(image_type_bit(&info.shape) & types))
        info = varied_shape(r);
    info.shape.width = random_between(r, 33, 140);
    info.shape.height = random_between(r, 32, 35);
    info.shape.channels = info.shape.colors == 1 ? random_between(r, 1, most_channels) : 1;
    info.shape.frames = frames;
    if (types == INTEGERS) /* bleach-correction refuses a mean below 0 */
        info.shape.flags &= ~IMF_IMAGE_SIGNED;
    return varied_image(&info, false, r);
}

/* Frees the movie. */
static void assert_same_however_grouped(const char *text, memory_image *movie)
{
    chain_result together = run_chain(text, movie, NULL);
    for (size_t i = 0; i < COUNT_OF(groupings); i++) {
        chain_result other = try_chain_with(NULL, text, movie, &groupings[i]);
        assert_ok(other.image, other.err);
        assert_same_image(together.image, other.image, text);
        ck_assert_pstr_eq(together.table, other.table);
        chain_result_free(&other);
    }
    chain_result_free(&together);
    memory_image_free(movie);
}

START_TEST(slices_taken_together_give_what_each_gives_alone)
{
    random_state r = {(uint64_t)_i + 1};
    for (int trial = 0; trial < 5; trial++)
        assert_same_however_grouped(
            chains[_i].text, random_movie(&r, chains[_i].types, chains[_i].most_channels, 12));
}

/* Only a long movie's frames go together. These have small objects, large ones, and full frames. */
START_TEST(a_long_movie_is_split_as_each_frame_is_alone)
{
    static const char *const texts[] = {
        "gaussian + threshold + watershed",
        "resize width=200 height=150 + threshold method=percentile + dilate + watershed",
        "formula value=t%3?a:255 type=gray8 + threshold lower=9 + watershed",
    };
    random_state r = {(uint64_t)_i + 1};
    assert_same_however_grouped(texts[_i], random_movie(&r, IMF_GRAY8, 1, 260));
}

void add_joined_slice_tests(TCase *tests)
{
    tcase_add_loop_test(tests, slices_taken_together_give_what_each_gives_alone, 0,
                        COUNT_OF(chains));
    tcase_add_loop_test(tests, a_long_movie_is_split_as_each_frame_is_alone, 0, 3);
}
