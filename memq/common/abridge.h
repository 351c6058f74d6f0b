// The names of C++ and Rust can be thousands of characters long. What is shown to people leaves most of that
// out. The browser does the same in memq/web/ui/src/core/abridge.ts.
#pragma once

// Shortens each long list of template arguments in a text, and of parameters in the scope of a lambda. The
// list keeps the bare names of its first items, and ends with a hash of the whole, which keeps different
// names apart: `std::vector<Order, allocator...#1f03a2>::push_back`. Works in place, and returns the text.
char *abridge(char *text);
