// The heap over time, and beside it the resident set or the mappings.
#pragma once

#include "memq/cli/top/figures.h"

// Draws their titles in row `y`, and below them bars of that `height` unless it is 0. Returns the next row.
int charts_draw(const struct figures *figures, int y, int height);
