/* A filter for each way to get a launch wrong. */
#include <imgfilter/plugin.h>

#include <signal.h>

IMF_PLAIN_KERNEL(plain_fill, (uint8_t *, out), (int, count));
IMF_PLAIN_KERNEL(plain_four, (uint8_t *, out), (int, count));
IMF_PLAIN_KERNEL(plain_wide, (uint8_t *, out), (int, count));
IMF_PLAIN_KERNEL(plain_mangled, (uint8_t *, out), (int, count));
IMF_PLAIN_KERNEL(plain_wild, (uint8_t *, out), (int, count));

#define MISTAKE(filter)                                                                            \
    static imf_status run_##filter(const imf_job *job);                                            \
    static const imf_filter filter = {.name = #filter, .run = run_##filter};                       \
    static imf_status run_##filter(const imf_job *job)

static imf_buffer four_floats(const imf_job *job)
{
    return imf_upload(job, IMF_F32, (const float[]){1, 2, 3, 4}, 4);
}

MISTAKE(eight_for_four)
{
    return imf_launch(job, "scale", imf_over(job->dst), job->src, job->dst, four_floats(job), 1.0f,
                      2, 3, 4, 5);
}

MISTAKE(int_for_pointer)
{
    return imf_launch(job, "scale", imf_over(job->dst), job->src, job->dst, 7, 1.0f);
}

MISTAKE(double_for_float)
{
    return imf_launch(job, "scale", imf_over(job->dst), job->src, job->dst, four_floats(job), 1.0);
}

MISTAKE(wrong_elements)
{
    return imf_launch(job, "scale", imf_over(job->dst), job->src, job->dst,
                      imf_alloc_array(job, IMF_I32, 4), 1.0f);
}

MISTAKE(mixed_types)
{
    const imf_buffer floats =
        imf_alloc(job, IMF_F32, job->src.width, job->src.height, job->src.depth);
    return imf_launch(job, "scale", imf_over(job->dst), job->src, floats, four_floats(job), 1.0f);
}

MISTAKE(wrong_name)
{
    return imf_launch(job, "scael", imf_over(job->dst), job->src, job->dst, four_floats(job), 1.0f);
}

static imf_status launch_scale(const imf_job *job, imf_extent extent)
{
    return imf_launch(job, "scale", extent, job->src, job->dst, four_floats(job), 1.0f);
}

MISTAKE(empty_extent)
{
    return launch_scale(job, imf_over_size(job->dst.width, 0, 1));
}

static imf_status launch_plain(const imf_job *job, const char *kernel, imf_extent extent)
{
    return imf_launch(job, kernel, extent, job->dst, job->dst.width);
}

static imf_extent one_row(const imf_job *job)
{
    return imf_over_size(job->dst.width, 1, 1);
}

MISTAKE(zero_block)
{
    imf_extent extent = one_row(job);
    extent.block[0] = 256;
    return launch_plain(job, "plain_fill", extent);
}

MISTAKE(huge_block)
{
    imf_extent extent = one_row(job);
    extent.block[0] = extent.block[1] = 64;
    extent.block[2] = 1;
    return launch_plain(job, "plain_fill", extent);
}

MISTAKE(huge_grid)
{
    imf_extent extent = one_row(job);
    extent.grid[0] = extent.grid[2] = 1;
    extent.grid[1] = 70000;
    return launch_plain(job, "plain_fill", extent);
}

MISTAKE(plain_offset)
{
    return launch_plain(job, "plain_fill", imf_over_rect((imf_rect){1, 0, 1, 1}, 1));
}

MISTAKE(negative_extent)
{
    return launch_scale(job, imf_over_rect((imf_rect){-1, 0, 1, 1}, 1));
}

MISTAKE(handmade_extent)
{
    return launch_scale(job, (imf_extent){.area = job->selection, .depth = 1});
}

MISTAKE(negative_scratch)
{
    imf_extent extent = imf_over(job->dst);
    extent.scratch_bytes = -1;
    return launch_scale(job, extent);
}

MISTAKE(needless_block)
{
    imf_extent extent = imf_over(job->dst);
    extent.block[0] = 32;
    return launch_scale(job, extent);
}

MISTAKE(buffer_for_float)
{
    return imf_launch(job, "scale", imf_over(job->dst), job->src, job->dst, four_floats(job),
                      job->src);
}

MISTAKE(struct_for_float)
{
    return imf_launch(job, "scale", imf_over(job->dst), job->src, job->dst, four_floats(job),
                      job->selection);
}

MISTAKE(no_samples)
{
    return imf_launch(job, "scale", imf_over(job->dst), imf_alloc_array(job, IMF_F64, 1), job->dst,
                      four_floats(job), 1.0f);
}

MISTAKE(host_pointer)
{
    const float gains[] = {1, 2, 3, 4};
    return imf_launch(job, "scale", imf_over(job->dst), job->src, job->dst, gains, 1.0f);
}

MISTAKE(row_table)
{
    float row[4] = {0}, *rows[] = {row};
    return imf_launch(job, "scale", imf_over(job->dst), job->src, job->dst, rows, 1.0f);
}

MISTAKE(host_buffer)
{
    imf_buffer gains = four_floats(job);
    gains.data = imf_memory(job, 4 * sizeof(float));
    return imf_launch(job, "scale", imf_over(job->dst), job->src, job->dst, gains, 1.0f);
}

MISTAKE(released_buffer)
{
    const imf_buffer gains = four_floats(job);
    imf_release(job, gains);
    return imf_launch(job, "scale", imf_over(job->dst), job->src, job->dst, gains, 1.0f);
}

MISTAKE(view_too_large)
{
    const imf_buffer shifted =
        imf_crop(job->dst, (imf_rect){0, 1, job->dst.width, job->dst.height});
    return imf_launch(job, "scale", imf_over(job->dst), job->src, shifted, four_floats(job), 1.0f);
}

MISTAKE(writes_input)
{
    return imf_launch(job, "scale", imf_over(job->dst), job->dst, job->src, four_floats(job), 1.0f);
}

MISTAKE(ignores_failure)
{
    imf_launch(job, "scael", imf_over(job->dst), job->src);
    return IMF_OK;
}

MISTAKE(crashes)
{
    (void)job;
    return raise(SIGSEGV);
}

/* Only a GPU can show these. */

MISTAKE(declares_too_few)
{
    return launch_plain(job, "plain_four", one_row(job));
}

MISTAKE(declares_wrong_size)
{
    return launch_plain(job, "plain_wide", one_row(job));
}

MISTAKE(lacks_extern_c)
{
    return launch_plain(job, "plain_mangled", one_row(job));
}

MISTAKE(faults)
{
    return launch_plain(job, "plain_wild", one_row(job));
}

IMF_PLUGIN("1", &eight_for_four, &int_for_pointer, &double_for_float, &wrong_elements, &mixed_types,
           &wrong_name, &empty_extent, &zero_block, &huge_block, &huge_grid, &plain_offset,
           &negative_extent, &handmade_extent, &negative_scratch, &needless_block,
           &buffer_for_float, &struct_for_float, &no_samples, &host_pointer, &row_table,
           &host_buffer, &released_buffer, &view_too_large, &writes_input, &ignores_failure,
           &crashes, &declares_too_few, &declares_wrong_size, &lacks_extern_c, &faults);
