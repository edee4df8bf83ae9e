#include "codec/jpeg/scan_tables.h"

#include "base/error.h"
#include "base/numbers.h"

#include <string.h>

static bool has_tables(const struct jpeg_decompress_struct *jpeg, const jpeg_component_info *c)
{
    if ((unsigned)c->quant_tbl_no >= NUM_QUANT_TBLS || (unsigned)c->dc_tbl_no >= NUM_HUFF_TBLS ||
        (unsigned)c->ac_tbl_no >= NUM_HUFF_TBLS)
        return false;
    return jpeg->quant_tbl_ptrs[c->quant_tbl_no] && jpeg->dc_huff_tbl_ptrs[c->dc_tbl_no] &&
           jpeg->ac_huff_tbl_ptrs[c->ac_tbl_no];
}

static bool has_usual_sampling(const struct jpeg_decompress_struct *jpeg)
{
    const jpeg_component_info *luma = &jpeg->comp_info[0], *cb = luma + 1, *cr = luma + 2;
    if (jpeg->max_h_samp_factor > 2 || luma->h_samp_factor != jpeg->max_h_samp_factor)
        return false;
    if (jpeg->max_v_samp_factor > 2 || luma->v_samp_factor != jpeg->max_v_samp_factor)
        return false;
    if (cb->h_samp_factor != cr->h_samp_factor || cb->v_samp_factor != cr->v_samp_factor)
        return false;
    return luma->h_samp_factor * luma->v_samp_factor + 2 * cb->h_samp_factor * cb->v_samp_factor <=
           D_MAX_BLOCKS_IN_MCU;
}

bool scan_is_baseline(const struct jpeg_decompress_struct *jpeg)
{
    const bool is_sequential = !jpeg->progressive_mode && jpeg->Ss == 0 &&
                               jpeg->Se == UNIT_SIZE - 1 && jpeg->Ah == 0 && jpeg->Al == 0;
    if (!is_sequential || jpeg->arith_code || jpeg->comps_in_scan != jpeg->num_components)
        return false;
    for (int i = 0; i < jpeg->num_components; i++)
        if (jpeg->cur_comp_info[i] != &jpeg->comp_info[i] || !has_tables(jpeg, &jpeg->comp_info[i]))
            return false;
    if (jpeg->jpeg_color_space == JCS_YCbCr || jpeg->jpeg_color_space == JCS_RGB)
        return has_usual_sampling(jpeg);
    return jpeg->jpeg_color_space == JCS_GRAYSCALE;
}

/* The high half of an AC code's byte is a run of zeros, and the low half the length of a value. */
static uint16_t symbol_of(int code_bits, int byte)
{
    enum { SIXTEEN_ZEROS = 0xf0 };
    const int value_bits = byte % 16, zeros = byte / 16;
    const bool ends_unit = value_bits == 0 && byte != SIXTEEN_ZEROS;
    return (uint16_t)SYMBOL(code_bits + value_bits, value_bits, ends_unit ? UNIT_SIZE : zeros + 1);
}

static bool build_codes(const JHUFF_TBL *stored, bool is_dc, code_table *table)
{
    enum { MAX_VALUE_BITS = 15 };
    int code = 0, rank = 0;
    for (int bits = 1; bits <= MAX_CODE_BITS; bits++, code *= 2) {
        const int count = stored->bits[bits];
        /* No code may be all ones, since ones pad the end of an interval. */
        if (rank + count > (int)COUNT_OF(table->by_rank) || code + count >= 1 << bits)
            return false;
        table->rank_offset[bits] = rank - code;
        for (int i = 0; i < count; i++, code++, rank++) {
            const int byte = stored->huffval[rank];
            if (is_dc && byte > MAX_VALUE_BITS)
                return false;
            const uint16_t symbol = is_dc ? SYMBOL(bits + byte, byte, 1) : symbol_of(bits, byte);
            table->by_rank[rank] = symbol;
            const int prefixes = bits <= SHORT_CODE_BITS ? 1 << (SHORT_CODE_BITS - bits) : 0;
            for (int rest = 0; rest < prefixes; rest++)
                table->by_prefix[code * prefixes + rest] = symbol;
        }
        table->limit[bits] = code << (MAX_CODE_BITS - bits);
    }
    return true;
}

/* The stream runs along the unit's diagonals, up and down by turns. */
static void order_coefficients(const JQUANT_TBL *quantisers, component_layout *component)
{
    int index = 0;
    for (int diagonal = 0; diagonal < 2 * UNIT_SIDE - 1; diagonal++) {
        for (int i = 0; i <= diagonal; i++) {
            const int y = diagonal % 2 ? i : diagonal - i, x = diagonal - y;
            if (x >= UNIT_SIDE || y >= UNIT_SIDE)
                continue;
            component->place[index] = (uint8_t)(y * UNIT_SIDE + x);
            component->quantiser[index++] = quantisers->quantval[y * UNIT_SIDE + x];
        }
    }
}

bool scan_describe(const struct jpeg_decompress_struct *jpeg, scan_layout *layout,
                   scan_tables *tables)
{
    memset(tables, 0, sizeof *tables);
    *layout = (scan_layout){.component_count = jpeg->num_components};
    bool tables_differ = false;
    for (int i = 0; i < jpeg->num_components; i++) {
        const jpeg_component_info *stored = &jpeg->comp_info[i];
        code_table *codes = &tables->codes[2 * i];
        if (!build_codes(jpeg->dc_huff_tbl_ptrs[stored->dc_tbl_no], true, &codes[0]) ||
            !build_codes(jpeg->ac_huff_tbl_ptrs[stored->ac_tbl_no], false, &codes[1]))
            return false;
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the padding has been zeroed */
        tables_differ |= memcmp(codes, tables->codes, 2 * sizeof *codes) != 0;

        /* The MCU of a scan with one component is one unit, whatever its sampling factors. */
        component_layout *component = &tables->components[i];
        component->across = jpeg->num_components == 1 ? 1 : stored->h_samp_factor;
        component->down = jpeg->num_components == 1 ? 1 : stored->v_samp_factor;
        component->first_unit = (int32_t)layout->mcu_units;
        for (int unit = 0; unit < component->across * component->down; unit++)
            layout->unit_components |= (uint32_t)i << 2 * layout->mcu_units++;
        order_coefficients(jpeg->quant_tbl_ptrs[stored->quant_tbl_no], component);
    }

    const component_layout *luma = &tables->components[0];
    layout->mcus_across = (int32_t)divide_up(jpeg->image_width, luma->across * UNIT_SIDE);
    const int64_t mcus =
        layout->mcus_across * divide_up(jpeg->image_height, luma->down * UNIT_SIDE);
    layout->unit_count = (uint32_t)(mcus * layout->mcu_units);
    layout->interval_units =
        jpeg->restart_interval ? jpeg->restart_interval * layout->mcu_units : layout->unit_count;
    layout->table_period = tables_differ ? layout->mcu_units : 1;
    return true;
}

color_layout scan_color_layout(const struct jpeg_decompress_struct *jpeg)
{
    const jpeg_component_info *chroma = &jpeg->comp_info[1];
    const bool is_half_wide = chroma->h_samp_factor < jpeg->max_h_samp_factor;
    /* libjpeg repeats the samples of a half-wide component that has only one or two in a row. */
    return (color_layout){.x_shift = is_half_wide,
                          .y_shift = chroma->v_samp_factor < jpeg->max_v_samp_factor,
                          .interpolates = !is_half_wide || chroma->downsampled_width > 2,
                          .is_ycbcr = jpeg->jpeg_color_space == JCS_YCbCr};
}
