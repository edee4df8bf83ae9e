#include "codec/csv_reader.h"
#include "fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    arena memory = {0};
    error err;
    const imf_table *table = csv_read(fuzz_file(data, size), &memory, &err);
    if (table) {
        size_t length = 0;
        for (int32_t i = 0; i < table->column_count; i++)
            length += strlen(table->column_names[i]);
        for (int64_t i = 0; i < table->row_count * table->column_count; i++)
            length += strlen(table->cells[i].text);
        fuzz_require(length > 0 && length <= size, "the cells come from the file");
    }
    arena_free(&memory);
    return 0;
}
