// What memq must know of an interpreter to show the interpreted program: its frames, its objects, and which
// files are the language's own. Each interpreter is a folder here that defines one `struct interpreter`.
//
// All of this folder is freestanding and keeps no state, so any recorder can link it, and the server too. The
// functions for recorders read the program's memory directly.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum interpreter_id { INTERPRETER_NONE, INTERPRETER_PYTHON, INTERPRETER_COUNT };

// The interpreter that a binary holds. All zeros for most.
struct interpreter_build {
    uint8_t id;             // enum interpreter_id
    uint8_t major, minor;   // 0 if the binary does not say
    bool has_known_layout;  // Without it, no frame and no object may be read.
    uint64_t loop;          // the function that runs bytecode, at the file's own address
    // For a recorder that does not see the loop begin, two functions without arguments; or 0. The first gives
    // the calling thread's record or NULL. The second tells whether other threads may be freeing that.
    uint64_t find_thread, is_ending;
};

// Memory that may not be there: a binary's, or another process's.
struct interpreter_memory {
    void *context;
    bool (*read)(void *context, uint64_t address, void *buffer, size_t size);
};

struct interpreter_binary {
    struct interpreter_memory memory;
    // The address of what the binary defines under `name`, or 0. Takes the memory's context.
    uint64_t (*find)(void *context, const char *name, uint64_t *size);
};

// Both are 0 where there is no frame. The instruction lies in a block that lasts as long as its function.
struct interpreter_frame {
    uint64_t address, instruction;
};

struct interpreter_function {
    char name[1024], file[4096];  // UTF-8
    uint32_t line;
    bool is_importer;  // a part of the language's own machinery for loading modules
};

// A position in a function's table of lines. Starts as all zeros.
struct interpreter_line {
    uint32_t number;
    uint32_t rank;  // among the lines that have code, so that comments and blank lines do not change it
    // For the next search in the same function.
    uint32_t next_entry, start, end;
    int32_t running, highest;
};

// A mapping that the interpreter's binary has just been given.
struct interpreter_mapping {
    void *memory;
    uint64_t size;
    uint64_t function, return_address;  // of the function that called mmap
    uint64_t *data, *data_end;          // the binary's writable variables
    uint64_t stub;                      // the address of `pool_stub`
};

enum { INTERPRETER_HEAD_WORDS = 10 };

// An object's place in a heap block.
struct interpreter_object {
    uint8_t offset;        // at which pointers to it point
    uint8_t links_offset;  // The words from here to `offset` link it to unrelated objects, and hold none.
    int8_t displacement;   // Some pointers have this added: a tag, or the way to its contents.
    bool is_kept;  // The interpreter answers for it, so that it is not lost even with no pointer to it.
};

struct interpreter {
    const char *language;  // as in `frames`
    const char *name;
    const char *known_builds;

    // For the server.
    bool (*identify)(const struct interpreter_binary *binary, struct interpreter_build *build);
    // Whether a binary or a source file is the language's own. `function` is NULL for a binary.
    bool (*is_runtime)(const char *path, const char *function);
    // `head` has the block's first words, with zeros past its end. All zeros if it holds no object.
    struct interpreter_object (*find_object)(const struct interpreter_build *build, const uint64_t *head,
                                             uint64_t size, const struct interpreter_memory *memory);

    // For a recorder. `thread` is the interpreter's record of a thread, the first argument of its loop. These
    // may be called while that thread is at the loop's entry, between two instructions, or in a call from it.
    struct interpreter_frame (*innermost)(const struct interpreter_build *build, uint64_t thread);
    struct interpreter_frame (*caller)(const struct interpreter_build *build, uint64_t frame);
    // Whether the frame is the outermost that one call of the loop runs.
    bool (*begins_loop)(const struct interpreter_build *build, uint64_t frame);
    // A hash that tells the frame's function from others that had its address.
    uint64_t (*identify_code)(const struct interpreter_build *build, uint64_t frame);
    void (*describe)(const struct interpreter_build *build, uint64_t frame,
                     struct interpreter_function *function);
    // Goes on from `line`, which must be zeros or from the same function.
    void (*find_line)(const struct interpreter_build *build, struct interpreter_frame frame,
                      struct interpreter_line *line);

    // An interpreter may keep a dead object's block for the next one. Its own code is about to store a 1 at
    // `offset` of the heap block at `head`, in a word that has been read before. Whether that begins a new
    // object.
    bool (*begins_object)(const struct interpreter_build *build, const uint64_t *head, uint64_t size,
                          uint64_t offset, const struct interpreter_memory *globals);

    // An interpreter that carves its objects from mappings asks for the first before it runs any bytecode.
    // This makes it use malloc for each object instead. On success the recorder must leave the memory mapped
    // and make the call of mmap fail.
    bool (*divert_pool)(const struct interpreter_mapping *mapping);
    uint64_t smallest_pool;
    const char *pool_stub;  // a function of the recorder's preloaded library
};

// By id; the first is NULL.
extern const struct interpreter *const interpreters[INTERPRETER_COUNT];
