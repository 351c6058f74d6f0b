// Follows the program's threads.
#pragma once

#include "memq/native/preload/entry.h"

void threads_init(void);
