// Privilege separation. The program writes the channel, and its server the arena, so either could take the
// collector over. When the program gives up root, the collector therefore does too. But only root may then
// stop the program's threads, so it leaves behind a tracer: a root process that maps neither, and performs
// probes on that one program. Servers come from a launcher from then on, as they do under Valgrind.
#pragma once

#include "memq/native/collector/probes.h"

#define TRACER_NAME "memq-tracer"

// What the collector's executable does under that name.
_Noreturn void tracer_main(void);

// Takes the program's user and group for good, and has the server do so, if the program has given up root.
void tracer_follow_user(void);

bool tracer_is_needed(void);
struct probe_result tracer_ask(struct probe probe);

// A socket to a tracer for the program's child, which must have mapped the channel `channel_fd`; or -1.
int tracer_adopt(int pid, int channel_fd);

// In that child's collector, which takes the socket over.
void tracer_switch(int socket);
