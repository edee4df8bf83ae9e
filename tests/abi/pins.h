/* Tables of the sizes, offsets and values that built plugins and programs rely on. */
#ifndef ABI_PINS_H
#define ABI_PINS_H

#include "support/suite.h"

typedef struct pin {
    const char *name;
    size_t actual, pinned;
} pin;

/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-sizeof-expression) */
/* clang-format off */
#define VALUE(name, value)  {#name, name, value}
#define FIXED(type, size)   {"the size of " #type, sizeof(type), size}
#define GROWING(type, size) {"the least size of " #type, sizeof(type) < size ? sizeof(type) : size, size}
#define FIELD(type, field, offset, size)                                                           \
    {"the offset of " #type "." #field, offsetof(type, field), offset},                            \
    {"the size of " #type "." #field, sizeof(((type *)0)->field), size}
/* clang-format on */
/* NOLINTEND(bugprone-macro-parentheses, bugprone-sizeof-expression) */

static inline void assert_pins_hold(const pin *pins, size_t count)
{
    for (const pin *p = pins; p < pins + count; p++)
        ck_assert_msg(p->actual == p->pinned, "%s is %zu, not %zu", p->name, p->actual, p->pinned);
}

#endif
