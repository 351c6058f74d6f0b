// The program, as its collector sees it from outside: through the channel, and through /proc.
#pragma once

#include <stdio.h>

#include "memq/native/channel.h"
#include "memq/native/collector/probes.h"
#include "memq/recording/run/run.h"

extern struct channel *channel;

// Takes up the program whose descriptors are at the numbers of enum server_fd, in place of any other.
bool program_attach(void);

// Whether it still has the memory that it had: it has neither ended nor called exec.
bool program_is_there(void);

// Once it is not there, finds out why.
void program_publish_ending(void);

bool program_read(uint64_t address, void *buffer, size_t size);

// A file in its folder of /proc, in new memory with a NUL after its `*size` bytes; or NULL. `size` is
// optional.
char *program_file(const char *name, size_t *size);

// The number after `key` in such a file, or 0.
uint64_t program_number(const char *name, const char *key, int base);

// Its /proc/PID/maps, likewise.
char *program_maps(void);

struct probe_result program_probe(enum probe_kind kind, int tid, int argument);

// Nanoseconds since the run began. The first reads the clock, and gives the ticks that go with that time. The
// second is for ticks up to then.
uint64_t program_now(uint64_t *ticks);

extern struct tick_rate {
    uint64_t ticks, nanoseconds;  // at the latest reading
    double nanoseconds_per_tick;
} tick_rate;

hot_inline uint64_t program_time_at(uint64_t ticks) {
    int64_t before = (int64_t)((double)(int64_t)(tick_rate.ticks - min_u64(ticks, tick_rate.ticks)) *
                               tick_rate.nanoseconds_per_tick);
    return tick_rate.nanoseconds - min_u64(before, tick_rate.nanoseconds);
}
