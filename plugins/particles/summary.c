#include "summary.h"

#include <math.h>

/* The extras that ImageJ averages. */
static const column_set averaged =
    COLUMN_BIT(MODE) | COLUMN_BIT(MAJOR) | COLUMN_BIT(MINOR) | COLUMN_BIT(ANGLE) |
    COLUMN_BIT(SOLIDITY) | COLUMN_BIT(FERET) | COLUMN_BIT(FERET_X) | COLUMN_BIT(FERET_Y) |
    COLUMN_BIT(FERET_ANGLE) | COLUMN_BIT(MIN_FERET) | COLUMN_BIT(INT_DEN) | COLUMN_BIT(MEDIAN) |
    COLUMN_BIT(SKEWNESS) | COLUMN_BIT(KURTOSIS);

column_list summary_columns(column_set extra)
{
    column_list list = {0};
    add_columns(&list, COLUMN_BIT(COUNT) | COLUMN_BIT(TOTAL_AREA) | COLUMN_BIT(AVERAGE_SIZE));
    add_columns(&list, COLUMN_BIT(AREA_FRACTION));
    add_columns(&list, COLUMN_BIT(MEAN) | COLUMN_BIT(PERIMETER) | COLUMN_BIT(CIRCULARITY) |
                           COLUMN_BIT(UNIT));
    add_columns(&list, extra & averaged);
    return list;
}

/* ImageJ reads its table back as floats. */
static void add_number(summary *totals, column_id id, const row_writer *writer)
{
    const float number = (float)writer->numbers[id];
    if (!isfinite(number))
        return;
    totals->sums[id] += number;
    totals->finite[id]++;
}

void add_to_summary(summary *totals, const row_writer *writer)
{
    totals->count++;
    add_number(totals, COLUMN_AREA, writer);
    for (int i = 0; i < writer->columns->count; i++)
        add_number(totals, writer->columns->ids[i], writer);
}

void add_summary_row(const summary *totals, double area, row_writer *writer)
{
    double *row = writer->numbers;
    for (int id = 0; id < COLUMN_IDS; id++)
        row[id] = totals->sums[id] / totals->finite[id];
    writer->blanks = 0;
    row[COLUMN_COUNT] = totals->count;
    row[COLUMN_TOTAL_AREA] = totals->sums[COLUMN_AREA];
    row[COLUMN_AVERAGE_SIZE] = totals->sums[COLUMN_AREA] / totals->count;
    row[COLUMN_AREA_FRACTION] = totals->sums[COLUMN_AREA] * 100 / area;
    add_row(writer);
}
