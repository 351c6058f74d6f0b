// Gives Valgrind's command line to memq/options, and turns the values into the settings of the run.
#pragma once

#include "memq/options/recorder.h"
#include "memq/recording/arena/basics.h"
#include "memq/tool/valgrind/valgrind.h"

struct options {
    bool pauses_at_start, pauses_at_exit, pauses_at_traced_write;
    const HChar *pause_event;  // of an analysis, until it has happened; or NULL
};

extern struct options options;

Bool options_parse(const HChar *argument);
void options_print_usage(void);
void options_print_debug_usage(void);

// Whether one of Valgrind's arguments matches `pattern`. Valgrind keeps its own settings from tools.
bool options_were_given(const HChar *pattern);

// Fills the profile's settings, and prepares the options that a traced exec inherits.
void options_publish(void);
