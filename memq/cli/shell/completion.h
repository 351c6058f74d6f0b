// What Tab offers.
#pragma once

#include "memq/cli/shell/shell.h"

// For rl_attempted_completion_function: the matches for `word`, which starts at `start` in readline's buffer.
// `pending` is the statement's earlier lines, or NULL.
char **completion_matches_for(struct shell *shell, const char *pending, const char *word, int start);

// The characters that end a word at the cursor: a dot does in SQL, and not in a file name.
const char *completion_word_breaks(const char *pending);
