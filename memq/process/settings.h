// Turns the options that all recorders share into the settings of the run.
#pragma once

#include "memq/recording/arena/basics.h"

// Fills the profile's settings, and prepares the options that a traced exec inherits. `debuginfo_path` is the
// value of --extra-debuginfo-path, or empty.
void settings_publish(const char *debuginfo_path);

// Gives a forked child settings of its own.
void settings_publish_for_child(void);

// Absolute, with only %p and %% left in it.
const char *settings_profile_pattern(void);

// A copy in the arena, or NULL for NULL.
const char *settings_keep(const char *text);

// The same of all the values of an option that repeats.
const char **settings_keep_all(const char *name, uint32_t *count);
