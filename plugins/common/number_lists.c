#include "number_lists.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int parse_number_lists(const char *text, int size, int most, double *numbers)
{
    for (int count = 1; count <= size * most; count++) {
        char *end;
        numbers[count - 1] = strtod(text, &end);
        if (end == text || !isfinite(numbers[count - 1]))
            return 0;
        end += strspn(end, " ");
        const int ends_group = count % size == 0;
        if (ends_group && !*end)
            return count / size;
        if (*end != (ends_group ? '/' : ','))
            return 0;
        text = end + 1;
    }
    return 0;
}
