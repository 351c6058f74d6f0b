// What a recorder and its server say to each other, over a stream socket. The recorder asks, and the server
// answers in order. End of file tells the server that the program is gone: by exit, exec or SIGKILL.
#pragma once

#include "memq/interpreters/interpreter.h"
#include "memq/recording/code/allocator_functions.h"
#include "memq/recording/run/named_functions.h"

// The descriptors with which the server starts. Those after the first two may be /dev/null.
enum server_fd {
    SERVER_FD_LINK = 3,
    SERVER_FD_ARENA,
    SERVER_FD_STATUS,   // --memq-status-fd
    SERVER_FD_STDERR,   // takes the place of descriptor 2 once the server runs
    SERVER_FD_MEMORY,   // the program's /proc/self/mem
    SERVER_FD_MAPS,     // its /proc/self/maps
    SERVER_FD_PAGEMAP,  // its /proc/self/pagemap
    SERVER_FD_END,
};

// A request to a launcher is a uint32_t with a bit for each of those descriptors that comes along. Above
// those bits stands the program's pid, if the sender is its collector.

// A socket of the child's may come along with LINK_FORKED. If the server can fork, it sends a byte there
// before it answers, and the new server takes such a request from the socket.

enum link_verb {
    LINK_START,     // claims the profile's name and opens the socket; the answer's text is for the user
    LINK_LOAD,      // module `subject`, whose descriptor comes along, has file offset `offset` at `address`
    LINK_UNLOAD,    // the file of module `subject` may change from now on
    LINK_CODE,      // more code has run, whose names could be read in the meantime; not answered
    LINK_MOVED,     // the arena is now in the file whose descriptor comes along; not answered
    LINK_SAVE,      // to the path in the text, under the root directory whose descriptor comes along
    LINK_QUERY,     // the SQL in the text, whose first value is the answer's
    LINK_ROWS,      // the same for `value` rows of int64_t, with -1 for NULL; or else the error's text
    LINK_PRINT,     // the same for the rows or the error as text
    LINK_TRACE,     // where trace `subject` lies in the objects of site `address`, or with 0 elsewhere
    LINK_FRAMES,    // the source frames at `address` in the file of module `subject`; see below
    LINK_ANALYSIS,  // a question that analysis `subject` defines
    LINK_FORKED,    // the tables at this fork, for the child: a database of `value` bytes; see below
    LINK_LAUNCHER,  // starts a launcher on the socket that comes along; the text is the profiles' pattern
    LINK_NEW_USER,  // the program has another real user id
    LINK_FINISH,    // saves the profile
};

// Followed by `size` bytes of text.
struct link_request {
    uint32_t verb;
    uint32_t serial;
    uint64_t size;
    uint64_t subject, address, offset;
};

// Followed by `size` bytes: text, or after a LINK_LOAD that succeeded, a struct link_module.
struct link_answer {
    uint32_t serial;
    uint32_t succeeded;
    uint64_t size;
    int64_t value;
};

// The answer to LINK_FRAMES has three texts for each frame, innermost first, and each ends with a NUL: the
// line, the function and the file's path. The last two may be empty.

enum link_range_kind { RANGE_ENTRY, RANGE_PART, RANGE_ORPHAN_PART, RANGE_STUB };

// Code, at the file's own addresses.
struct link_range {
    uint64_t start, end;
    uint64_t entry;  // of its function
    uint32_t function;
    uint8_t kind;      // enum link_range_kind
    bool pauses : 1;   // --pause-at names the function
    bool toggles : 1;  // --toggle-collect does
    uint8_t pool_role;
    struct allocator_role allocator;
};

enum { LINK_MAX_SEGMENTS = 16 };

struct link_segment {
    uint64_t start, size;
    bool is_executable;
};

struct link_module {
    uint64_t bias;
    int server_pid, server_fd;
    bool is_runtime, is_loader;
    struct interpreter_build interpreter;
    uint64_t pool_stubs[INTERPRETER_COUNT];  // in the preloaded library
    uint32_t segment_count, range_count, function_count;
    uint64_t pool_variables[MAX_POOL_FUNCTIONS];  // for each --pool-fn, where the file has its variable; or 0
    uint64_t cloned_pool_functions;               // a bit for each
    struct link_segment segments[LINK_MAX_SEGMENTS];
    struct link_range ranges[];
};
