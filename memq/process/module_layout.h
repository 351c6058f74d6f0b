// Has the server read a module, and looks up addresses in its answer.
#pragma once

#include "memq/recording/code/code.h"
#include "memq/recording/link.h"

// Offers the file behind `fd`, of which `offset` is mapped executable at `address`. If the server can read
// it, this adds it as the last of MODULES, and returns its layout, which lasts. Else NULL.
struct link_module *module_layout_ask(int fd, const char *path, struct file_identity identity,
                                      uint64_t address, uint64_t offset);

// The range that holds one of the file's own addresses, or NULL.
const struct link_range *module_layout_range_at(const struct link_module *layout, uint64_t address);
