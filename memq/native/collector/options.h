// Reads MEMQ_OPTIONS, and turns it into the settings of the run and of the channel.
#pragma once

#include <stdbool.h>

extern struct native_options {
    bool is_quiet, traces_children, pauses_at_start, pauses_at_exit;
    const char *debuginfo_path;
    unsigned stack_limit;  // or 0
} options;

// Ends the run with a message if one is wrong.
void options_parse(void);

// Once there is an arena.
void options_publish(void);

// For each new channel.
void options_fill_channel(void);
