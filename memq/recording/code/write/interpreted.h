// Turns an interpreter's frames into locations, for any recorder.
#pragma once

#include "memq/recording/code/interpreted.h"

// What is known of one frame's function. Starts as zeros, but for `serial`.
struct interpreted_cursor {
    // Tells the function's code from any other that had or will have its address, as the id of its heap block
    // does. With 0, nothing is remembered beyond this cursor.
    uint64_t serial;
    uint32_t function;
    struct interpreter_line line;
};

// The location of the frame's present line.
uint32_t interpreted_location(struct interpreter_frame frame, struct interpreted_cursor *cursor);

// Its two steps, for a recorder that cannot read the frame itself. Both find or add.
uint32_t interpreted_function_id(const struct interpreter_function *found);
uint32_t interpreted_line_location(uint32_t function, const struct interpreter_line *line);

// The stack of a block that is allocated during an import is abridged, as calls/write/imports.h says. It is
// exact up to its first interpreted frame, unless that takes more calls than this.
enum { IMPORT_MAX_INNER_CALLS = 64 };

// Whether such a stack keeps the call at `location`, which is inside the one at `outer_location`.
bool interpreted_import_keeps(uint32_t location, uint32_t outer_location);

// For a recorder that has all of a stack's locations, innermost first: the abridged stack's id, or else 0.
uint32_t interpreted_import_stack(const uint32_t *all, uint32_t count);
