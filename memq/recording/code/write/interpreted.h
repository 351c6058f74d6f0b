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
