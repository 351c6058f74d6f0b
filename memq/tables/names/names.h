// Names, files and lines for the code in the arena.
//
// The arena's code only grows, so each address is looked up once, and most while the program still runs.
// The arrays here are parallel to the arena's. They may be read while the program is held.
#pragma once

#include "memq/symbols/binary.h"
#include "memq/tables/base/keys.h"

struct place {
    const char *function;
    const char *file;
    uint32_t line;
};

struct function_name {
    struct binary_function source;
    const char *module;
    uint32_t bare_place;  // its name, with no file or line
};

// One source frame of a location, which has several where calls were inlined.
struct source_frame {
    uint32_t place;
    const char *module;
    uint64_t address;  // 0 for an interpreted frame
    const char *language;
    bool inlined;
    bool is_runtime;      // of the C, C++ or Rust library, inlined or not
    bool is_in_libc;      // a runtime library's own code, which no change to the program's source alters
    bool is_interpreter;  // native code of an interpreter or its library, which is a runtime library too
    bool is_forwarder;    // has no symbol, and left by a jump: as a Place it would tell nothing
    bool is_entry_point;  // of an allocator, such as malloc or operator new
    bool is_allocator;    // one of those, or a function that --alloc-fn names
};

struct frame_span {
    uint32_t first, count;
    bool is_main;      // stacks end with it, as Valgrind's do
    bool is_start_up;  // or else before this
};

struct names {
    ARRAY(struct place) places;  // the first is unused, here and in `frames`
    ARRAY(struct source_frame) frames;
    ARRAY(struct function_name) functions;  // as FUNCTIONS
    ARRAY(uint32_t) instruction_places;     // as LENGTHS
    // Likewise: for inlined library code, the line of the program's own that called it; else 0.
    ARRAY(uint32_t) instruction_callers;
    ARRAY(struct place) inlined_functions;  // the declarations of the program's own
    ARRAY(struct frame_span) locations;     // as LOCATIONS
};

extern struct names names;

// Guards `names` and the binaries. One thread may lock and another unlock.
void names_lock(void);
void names_unlock(void);

// How much of the arena's code to name. It is noted first, so that the arena can be mapped that far.
struct code_extent {
    uint32_t blocks, locations, functions;
};
struct code_extent names_code_extent(void);

// Catches up with the arena, under the lock. False when memory runs out.
bool names_update(struct code_extent extent);

// The frames of a location that is not in the arena, after names_update. False when memory runs out.
struct location;
bool names_describe(const struct location *location, struct frame_span *span);
