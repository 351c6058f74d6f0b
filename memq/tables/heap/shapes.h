// What a site's blocks are to the code that asks for them, which decides what that code could do about them.
#pragma once

#include "memq/recording/heap/sites.h"

struct shape {
    const char *name;
    bool is_growing;    // A container allocates here because it is full, and takes more than it needs on
                        // purpose.
    const char *deque;  // If that is a deque, one of its functions, whose name has its type; else NULL.
    bool is_rust;       // The container is one of Rust's library.
};

// The name is one of these:
//   buffer    The caller chose the size.
//   object    One value of a type: a plain `new T`, make_shared, or Rust's Box.
//   node      A node of a list, a tree or a hash table.
//   vector, string, table, deque
//             The storage of such a container.
//   stream    What a C++ stream formats or parses in.
//   internal  The working memory of a library's file, regular expression or sort.
//   managed   An interpreter's object. The program chose neither its size nor when it is freed.
struct shape shape_of(const struct site *site);
