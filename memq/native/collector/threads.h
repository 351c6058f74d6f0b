// Keeps the arena's threads in step with the program's. Call these inside the gate.
#pragma once

#include "memq/native/collector/sources.h"

// For the events of those names.
void threads_add(struct source *source);
void threads_note_start(struct source *source);
void threads_note_ending(struct source *source, bool has_run);

// Ends the threads that are gone, and frees their rings. Unless `is_thorough`, only those that said they
// would go.
void threads_sweep(bool is_thorough);

// Notes the registers of the thread `tid`, adding it if it has never called into the library.
void threads_publish_registers(int tid, const uint64_t *registers, uint64_t thread_pointer);

void threads_read_names(void);

// In a forked child, ends all threads but one.
void threads_keep_only(uint32_t id);
