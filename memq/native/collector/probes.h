// All that the collector does to the program which takes a debugger's rights. Once the program has given up
// root, the tracer does it instead: see tracer.h.
#pragma once

#include "memq/arch/arch.h"
#include "memq/recording/arena/basics.h"

enum probe_kind {
    PROBE_STOP,     // begins to stop the thread `tid`
    PROBE_LOOK,     // whether it has stopped; `value` is the signal that it was about to get
    PROBE_RELEASE,  // lets it go on, with the signal `argument`
    PROBE_WAIT,     // `value` is its stack pointer if it is blocked in a system call other than futex, else 0
    PROBE_STATUS,   // `value` is as from wait(), while /proc has it
    PROBE_OPEN,     // the file `argument` of PROBED_FILES, in the program's folder of /proc
    PROBE_STDERR,   // a copy of its standard error
    PROBE_ADOPT,    // only the tracer knows this
};

#define PROBED_FILES "mem", "maps", "pagemap", "root"
enum { PROBED_ROOT = 3 };

struct probe {
    uint32_t kind;
    int tid, argument;
};

enum probe_outcome {
    PROBE_FAILED,
    PROBE_DONE,
    PROBE_NOT_YET,  // The thread is running, or the process is not exiting.
};

struct probe_result {
    uint32_t outcome;
    int fd;  // or -1
    uint64_t value;
    uint64_t registers[REGISTER_COUNT], thread_pointer;  // of a stopped thread; else all zeros
};

// Does it in this process, to the one that has this folder in /proc and this pidfd.
struct probe_result probes_perform(int folder, int pidfd, struct probe probe);

// A file in new memory, with a NUL after its `*size` bytes; `size` is optional. The second gives NULL for a
// file that cannot be opened.
char *probes_read_whole(int fd, size_t *size);
char *probes_read_file(int folder, const char *name, size_t *size);
