// What this folder needs of the recorder that links it. Each recorder defines all of these.
//
// The Valgrind tool has no libc, so this folder takes only constants and types from libc's headers. And the
// recorder need not be the program's own process, so whatever concerns the program is asked for here.
#pragma once

#include "memq/recording/arena/basics.h"

// Zeroed memory, or the end of the run. host_free also takes NULL.
void *host_allocate(size_t size);
void host_free(void *memory);

// Text in new memory.
__attribute__((format(printf, 1, 2))) char *host_format(const char *format, ...);

// Both tell the user one line. The second ends a run that has not begun.
__attribute__((format(printf, 1, 2))) void host_warn(const char *format, ...);
__attribute__((format(printf, 1, 2), noreturn)) void host_refuse(const char *format, ...);

bool host_is_verbose(void);

// Whether `text` matches a pattern with * and ?.
bool host_matches(const char *pattern, const char *text);

// Moves a descriptor to where the program will not come across it.
int host_hide_fd(int fd);

// The program's, as they were at its start. The directory is NULL if it no longer existed.
char *const *host_environment(void);
const char *host_start_directory(void);

// A new descriptor for a file in the program's folder of /proc, or for its root directory; or a negative
// number.
int host_open_of_program(const char *name);
int host_open_root(void);

// Where memq-server lies.
const char *host_tool_directory(void);

// Adds to the options that a traced exec inherits.
void host_pass_on(const char *option, const char *value);

// A forked child borrows its parent's arena at first. This gives it one of its own, with a server, unless it
// has them.
void host_become_independent(void);

// Whether this is a child that borrows, and will do nothing but exec or exit.
bool host_is_spawning(void);

// Asked again and again while the gate keeps the program paused: whether SIGINT or SIGTERM has come. The
// second is called when that wait is over.
bool host_is_interrupted(void);
void host_end_wait(void);

// The arena's file cannot grow past `capacity`. The profile is saved as it is, and the program goes on.
void host_arena_full(uint64_t capacity);

// The arena cannot get `size` more bytes of address space.
__attribute__((noreturn)) void host_out_of_memory(uint64_t size);
