/* Finds where each unit's codes lie in the stream, and its DC coefficient. An item is a piece.
 * Every loop over symbols ends with its piece, whatever the bits are. */
#include "jpeg_read_bits.h"

/* A group's first state is guessed by also decoding this many pieces before it. In a photograph, a
 * decoder nearly always falls into step within them. */
enum { LEAD_IN_PIECES = 32, GROUP_THREADS = GROUP_PIECES + LEAD_IN_PIECES };
enum { GROUP_STREAM_SIZE = CACHED_STREAM_SIZE(GROUP_THREADS * PIECE_BYTES) };

#define OVER_GROUPS IMF_BLOCK(GROUP_THREADS, 1), IMF_TILE(GROUP_PIECES, 1)

/* Sums that start again with each interval. RESTARTED marks one that nothing earlier adds to. */

#define RESTARTED ((uint64_t)1 << 63)

IMF_FN uint64_t sum_join(uint64_t earlier, uint64_t later)
{
    if (later & RESTARTED)
        return later;
    return (earlier & RESTARTED) | ((earlier + later) & ~RESTARTED);
}

IMF_FN bool ends_interval(const scan_piece *piece)
{
    return piece[1].interval != piece[0].interval;
}

/* What a piece passes on to those after it. */
IMF_FN uint64_t sum_term(const scan_piece *piece, uint64_t amount)
{
    return ends_interval(piece) ? RESTARTED : amount & ~RESTARTED;
}

/* In shared memory. Term 0 is what precedes the group, and term i + 1 is that of its piece i. */
typedef struct running_sums {
    uint64_t terms[GROUP_THREADS], spare[GROUP_THREADS];
} running_sums;

IMF_FN void block_join_terms(uint64_t *to, const uint64_t *from, int count, int distance)
{
    for (int i = THREAD_INDEX; i < count; i += BLOCK_SIZE)
        to[i] = i < distance ? from[i] : sum_join(from[i - distance], from[i]);
    block_sync();
}

/* Adds to each term all those before it, and returns the last. */
IMF_FN uint64_t block_accumulate(running_sums *sums, int count)
{
    block_sync();
    for (int distance = 1; distance < count; distance *= 4) {
        block_join_terms(sums->spare, sums->terms, count, distance);
        block_join_terms(sums->terms, sums->spare, count, 2 * distance);
    }
    const uint64_t total = sums->terms[count - 1];
    block_sync();
    return total;
}

typedef enum summed { SUM_OF_UNITS, SUM_OF_DC } summed;

/* Leaves in term i what comes before piece i, and returns what the last piece passes on. */
IMF_FN uint64_t block_sum_pieces(running_sums *sums, summed what, uint64_t start,
                                 const scan_piece *pieces, const piece_result *results, int count)
{
    if (THREAD_INDEX == 0)
        sums->terms[0] = start;
    for (int i = THREAD_INDEX; i < count; i += BLOCK_SIZE)
        sums->terms[i + 1] =
            sum_term(&pieces[i], what == SUM_OF_UNITS ? results[i].units : results[i].dc_sums);
    return block_accumulate(sums, count + 1);
}

IMF_FN uint64_t block_sum_groups(running_sums *sums, summed what, const group_result *groups,
                                 int count)
{
    const int share = (count + BLOCK_SIZE - 1) / BLOCK_SIZE;
    uint64_t sum = 0;
    for (int g = THREAD_INDEX * share; g < imf_min((THREAD_INDEX + 1) * share, count); g++)
        sum = sum_join(sum, what == SUM_OF_UNITS ? groups[g].units : groups[g].dc_sums);
    sums->terms[THREAD_INDEX] = sum;
    return block_accumulate(sums, imf_clamp(count, 1, BLOCK_SIZE));
}

/* The DC differences of all components are summed at once, each in a signed field of this size. */
enum { DC_FIELD_BITS = 21 };

IMF_FN uint64_t dc_in_field(int32_t difference, uint32_t component)
{
    return (uint64_t)(int64_t)difference << component * DC_FIELD_BITS;
}

IMF_FN int32_t dc_of_field(uint64_t sums, uint32_t component)
{
    const int32_t half = 1 << (DC_FIELD_BITS - 1);
    /* With every field raised by half its range, none borrows from the next. */
    const uint64_t raised =
        sums + dc_in_field(half, 0) + dc_in_field(half, 1) + dc_in_field(half, 2);
    return (int32_t)(raised >> component * DC_FIELD_BITS & (2 * half - 1)) - half;
}

/* Decoding */

IMF_FN uint32_t component_of(scan_layout scan, uint32_t unit_in_mcu)
{
    return scan.unit_components >> 2 * unit_in_mcu & 3;
}

IMF_FN uint32_t next_in_cycle(uint32_t index, uint32_t period)
{
    return index + 1 == period ? 0 : index + 1;
}

typedef struct piece_reader {
    bit_reader bits;
    uint32_t end_bit;
    uint32_t coefficient; /* the next one, in the order of the stream */
    uint32_t phase;       /* of its unit, within the table period */
} piece_reader;

/* A state has a byte each for the phase, the coefficient, and the bits that the last symbol of one
 * piece takes from the next. */
IMF_FN piece_reader reader_enter(stream_view stream, const scan_piece *piece, uint32_t state)
{
    const piece_reader r = {bits_open(stream, piece->first_bit + (state & 0xff)),
                            piece[1].first_bit, state >> 8 & 0xff, state >> 16};
    return r;
}

enum { NO_STATE = 0xffffff };

IMF_FN uint32_t reader_exit(const piece_reader *r)
{
    return r->phase << 16 | r->coefficient << 8 | (r->bits.bit - r->end_bit);
}

IMF_FN uint32_t reader_symbol(const piece_reader *r, const code_table *codes, scan_layout scan)
{
    const code_table *table = &codes[2 * component_of(scan, r->phase) + (r->coefficient != 0)];
    return symbol_at(table, bits_peek(&r->bits));
}

IMF_FN void reader_advance(piece_reader *r, uint32_t symbol, scan_layout scan)
{
    bits_skip(&r->bits, SYMBOL_BITS(symbol));
    r->coefficient += SYMBOL_ADVANCE(symbol);
    if (r->coefficient >= UNIT_SIZE) {
        r->coefficient = 0;
        r->phase = next_in_cycle(r->phase, scan.table_period);
    }
}

IMF_FN void skim_piece(stream_view stream, const code_table *codes, scan_layout scan,
                       const scan_piece *piece, piece_result *result)
{
    piece_reader r = reader_enter(stream, piece, result->entry);
    uint32_t units = 0;
    while (r.bits.bit < r.end_bit) {
        units += r.coefficient == 0;
        reader_advance(&r, reader_symbol(&r, codes, scan), scan);
    }
    result->units = units;
    result->exit = ends_interval(piece) ? 0 : reader_exit(&r);
}

/* Decodes each piece again whose entry is not the exit of the one before, until there is none.
 * Every round settles at least one more piece. */
IMF_FN void block_synchronise(stream_view stream, const code_table *codes, scan_layout scan,
                              const scan_piece *pieces, piece_result *results, int count,
                              uint32_t group_entry)
{
    BLOCK_SHARED bool is_stale[GROUP_THREADS];
    for (int round = 0; round < count; round++) {
        bool any_stale = false;
        for (int i = THREAD_INDEX; i < count; i += BLOCK_SIZE) {
            const uint32_t entry = i == 0 ? group_entry : results[i - 1].exit;
            is_stale[i] = entry != results[i].entry;
            any_stale |= is_stale[i];
            results[i].entry = entry;
        }
        if (!block_any(any_stale))
            return;
        for (int i = THREAD_INDEX; i < count; i += BLOCK_SIZE)
            if (is_stale[i])
                skim_piece(stream, codes, scan, &pieces[i], &results[i]);
        block_sync();
    }
}

/* Launch 0 guesses where each group is entered. A later one takes that from where the launch before
 * it left the group before. */
IMF_TUNED_KERNEL(jpeg_read_synchronise, OVER_GROUPS, (const uint32_t *, stream),
                 (const scan_tables *, tables), (scan_layout, scan), (const scan_piece *, pieces),
                 (int, launch), (piece_result *, results), (group_result *, groups),
                 (uint32_t *, findings))
{
    BLOCK_SHARED code_table cached_codes[2 * MAX_SCAN_COMPONENTS];
    BLOCK_SHARED uint32_t cached_stream[GROUP_STREAM_SIZE];
    BLOCK_SHARED piece_result own[GROUP_THREADS];
    BLOCK_SHARED running_sums sums;
    const code_table *codes =
        block_cache_tables(cached_codes, tables->codes, 2 * scan.component_count);
    for (int i = THREAD_INDEX; i < FINDING_COUNT && tile.x0 == 0; i += BLOCK_SIZE)
        findings[i] = 0;

    for (int first = tile.x0; first < tile.x1; first += GROUP_PIECES) {
        const int count = imf_min(tile.x1 - first, GROUP_PIECES), group = first / GROUP_PIECES;
        const int lead_in = launch == 0 && group > 0 ? LEAD_IN_PIECES : 0;
        const scan_piece *decoded = pieces + first - lead_in;
        const stream_view view = block_cache_stream(cached_stream, stream, decoded->first_bit,
                                                    pieces[first + count].first_bit);
        const piece_result undecoded = {NO_STATE, 0, 0, 0, 0, 0};
        for (int i = THREAD_INDEX; i < lead_in + count; i += BLOCK_SIZE)
            own[i] = launch == 0 ? undecoded : results[first + i];
        block_sync();
        const uint32_t entry =
            launch > 0 && group > 0 ? groups[group - 1].exit[(launch - 1) % 2] : 0;
        block_synchronise(view, codes, scan, decoded, own, lead_in + count, entry);

        for (int i = THREAD_INDEX; i < count; i += BLOCK_SIZE)
            results[first + i] = own[lead_in + i];
        const uint64_t units =
            block_sum_pieces(&sums, SUM_OF_UNITS, 0, pieces + first, own + lead_in, count);
        if (THREAD_INDEX == 0) {
            groups[group].units = units;
            groups[group].exit[launch % 2] = own[lead_in + count - 1].exit;
        }
    }
}

/* Returns false if the piece is damaged. Like libjpeg, it ignores what follows an interval's last
 * unit. */
IMF_FN bool locate_units(stream_view stream, const code_table *codes, scan_layout scan,
                         const scan_piece *piece, uint32_t units_before, piece_result *result,
                         unit_start *units)
{
    const uint32_t interval_start = piece->interval * scan.interval_units;
    const uint32_t end_unit =
        (uint32_t)imf_min((int)(interval_start + scan.interval_units), (int)scan.unit_count);
    const uint32_t first_unit = interval_start + units_before;
    uint32_t next_unit = first_unit, next_in_mcu = first_unit % scan.mcu_units;
    uint64_t dc_sums = 0;
    bool is_sound = true;

    piece_reader r = reader_enter(stream, piece, result->entry);
    while (r.bits.bit < r.end_bit && next_unit + (r.coefficient == 0) <= end_unit) {
        const uint32_t symbol = reader_symbol(&r, codes, scan);
        if (SYMBOL_VALUE_BITS(symbol) && r.coefficient + SYMBOL_ADVANCE(symbol) > UNIT_SIZE)
            is_sound = false;
        if (r.coefficient == 0) {
            const unit_start unit = {r.bits.bit + SYMBOL_BITS(symbol),
                                     value_at(symbol, bits_peek(&r.bits))};
            units[next_unit++] = unit;
            dc_sums += dc_in_field(unit.dc, component_of(scan, next_in_mcu));
            next_in_mcu = next_in_cycle(next_in_mcu, scan.mcu_units);
        }
        reader_advance(&r, symbol, scan);
    }
    result->first_unit = first_unit;
    result->end_unit = next_unit;
    result->dc_sums = dc_sums;

    const bool is_complete = next_unit + (r.coefficient == 0) > end_unit && r.bits.bit <= r.end_bit;
    return is_sound && (is_complete || !ends_interval(piece));
}

IMF_TUNED_KERNEL(jpeg_read_locate, OVER_GROUPS, (const uint32_t *, stream),
                 (const scan_tables *, tables), (scan_layout, scan), (const scan_piece *, pieces),
                 (piece_result *, results), (group_result *, groups), (unit_start *, units),
                 (uint32_t *, findings))
{
    BLOCK_SHARED code_table cached_codes[2 * MAX_SCAN_COMPONENTS];
    BLOCK_SHARED uint32_t cached_stream[GROUP_STREAM_SIZE];
    BLOCK_SHARED running_sums sums;
    const code_table *codes =
        block_cache_tables(cached_codes, tables->codes, 2 * scan.component_count);

    for (int first = tile.x0; first < tile.x1; first += GROUP_PIECES) {
        const int count = imf_min(tile.x1 - first, GROUP_PIECES), group = first / GROUP_PIECES;
        const scan_piece *own_pieces = pieces + first;
        piece_result *own = results + first;
        const stream_view view = block_cache_stream(cached_stream, stream, own_pieces->first_bit,
                                                    own_pieces[count].first_bit);
        const uint64_t start = block_sum_groups(&sums, SUM_OF_UNITS, groups, group);
        block_sum_pieces(&sums, SUM_OF_UNITS, start, own_pieces, own, count);
        for (int i = THREAD_INDEX; i < count; i += BLOCK_SIZE) {
            if (first + i > 0 && own[i].entry != own[i - 1].exit)
                imf_atomic_max(&findings[FOUND_OUT_OF_STEP], 1);
            if (!locate_units(view, codes, scan, &own_pieces[i], (uint32_t)sums.terms[i], &own[i],
                              units))
                imf_atomic_max(&findings[FOUND_DAMAGE], 1);
        }
        block_sync();
        const uint64_t dc_sums = block_sum_pieces(&sums, SUM_OF_DC, 0, own_pieces, own, count);
        if (THREAD_INDEX == 0)
            groups[group].dc_sums = dc_sums;
    }
}

/* Returns false if a coefficient is out of range. The first such is found before a field can
 * overflow. */
IMF_FN bool predict_units(scan_layout scan, const piece_result *result, uint64_t dc_sums,
                          unit_start *units)
{
    uint32_t in_mcu = result->first_unit % scan.mcu_units;
    bool is_in_range = true;
    for (uint32_t unit = result->first_unit; unit < result->end_unit; unit++) {
        const uint32_t component = component_of(scan, in_mcu);
        dc_sums += dc_in_field(units[unit].dc, component);
        const int32_t dc = dc_of_field(dc_sums, component);
        is_in_range &= dc >= -MAX_TRANSFORMED && dc <= MAX_TRANSFORMED;
        units[unit].dc = dc;
        in_mcu = next_in_cycle(in_mcu, scan.mcu_units);
    }
    return is_in_range;
}

IMF_TUNED_KERNEL(jpeg_read_predict, OVER_GROUPS, (scan_layout, scan), (const scan_piece *, pieces),
                 (const piece_result *, results), (const group_result *, groups),
                 (unit_start *, units), (uint32_t *, findings))
{
    BLOCK_SHARED running_sums sums;
    if (findings[FOUND_OUT_OF_STEP] || findings[FOUND_DAMAGE])
        return;
    for (int first = tile.x0; first < tile.x1; first += GROUP_PIECES) {
        const int count = imf_min(tile.x1 - first, GROUP_PIECES), group = first / GROUP_PIECES;
        const uint64_t start = block_sum_groups(&sums, SUM_OF_DC, groups, group);
        block_sum_pieces(&sums, SUM_OF_DC, start, pieces + first, results + first, count);
        for (int i = THREAD_INDEX; i < count; i += BLOCK_SIZE)
            if (!predict_units(scan, &results[first + i], sums.terms[i], units))
                imf_atomic_max(&findings[FOUND_WILD_DC], 1);
    }
}
