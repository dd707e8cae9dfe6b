#pragma once

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define UNUSED __attribute__((unused))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

#define LESSER(first, second)                                                                      \
    ({                                                                                             \
        __auto_type lesser_first = (first);                                                        \
        __auto_type lesser_second = (second);                                                      \
        lesser_first < lesser_second ? lesser_first : lesser_second;                               \
    })

#define GREATER(first, second)                                                                     \
    ({                                                                                             \
        __auto_type greater_first = (first);                                                       \
        __auto_type greater_second = (second);                                                     \
        greater_first > greater_second ? greater_first : greater_second;                           \
    })

// -1, 0 or 1, for qsort.
#define COMPARE(first, second) (((first) > (second)) - ((first) < (second)))
