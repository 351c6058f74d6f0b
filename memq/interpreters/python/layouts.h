// Where CPython keeps what memq reads, on 64-bit Linux in a build with the GIL. The names are those of its
// headers, under Include/cpython and Include/internal.
#pragma once

#include "memq/interpreters/interpreter.h"

enum { FIRST_MINOR = 11, LAST_MINOR = 14 };

struct python_layout {
    // PyThreadState, and before 3.13 the _PyCFrame to which it points.
    uint8_t cframe, current_frame;
    // _PyInterpreterFrame
    uint8_t f_executable, previous, owner;
    // PyCodeObject
    uint8_t co_firstlineno, co_code_adaptive;
    // sizeof(PyASCIIObject) and sizeof(PyCompactUnicodeObject)
    uint8_t ascii_size, compact_size;
};

static inline const struct python_layout *python_layout(const struct interpreter_build *build) {
    static const struct python_layout layouts[] = {
        {56, 8, 32, 48, 69, 72, 184, 48, 72},
        {56, 0, 0, 8, 70, 68, 192, 40, 56},
        {0, 72, 0, 8, 70, 68, 200, 40, 56},
        {0, 72, 0, 8, 74, 68, 208, 40, 56},
    };
    return &layouts[build->minor - FIRST_MINOR];
}

// The same in all of those versions.
enum {
    OB_TYPE = 8,
    OB_SIZE = 16,
    OB_SVAL = 32,
    TP_BASICSIZE = 32,
    TP_FLAGS = 168,
    TP_FINALIZE = 392,
    INSTR_PTR = 56,  // prev_instr before 3.13
    CO_FILENAME = 112,
    CO_QUALNAME = 128,
    CO_LINETABLE = 136,
    UNICODE_STATE = 32,
    GC_HEAD_SIZE = 16,
    PREHEADER_SIZE = 16,
};

enum { FIRST_HIDDEN_OWNER = 3 };  // This one and those after it own the frames that mark a call from C.
enum { IS_ENTRY_3_11 = 68 };      // Python 3.11 has this flag in a frame instead.
enum { STACKREF_TAGS = 3 };
enum { UNICODE_KIND_SHIFT = 2, UNICODE_COMPACT = 1 << 5, UNICODE_ASCII = 1 << 6 };

#define TPFLAGS_PREHEADER (3U << 3)
#define TPFLAGS_HAVE_GC (1U << 14)
#define TPFLAGS_BYTES_SUBCLASS (1U << 27)
#define TPFLAGS_UNICODE_SUBCLASS (1U << 28)
#define TPFLAGS_TYPE_SUBCLASS (1U << 31)
