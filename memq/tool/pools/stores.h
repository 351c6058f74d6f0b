// The bytes that an allocator function has stored to since its entry. They tell a block that it has cleared
// or filled from one that is uninitialised.
#pragma once

#include "memq/recording/heap/objects.h"

enum { MAX_STORE_SPANS = 64 };

// Spans that touch are one. When there are too many, the smallest is forgotten.
struct stores {
    unsigned count;
    struct span spans[MAX_STORE_SPANS];
};

void stores_add(struct stores *stores, struct span span);

// Whether they include all of `span`.
bool stores_cover(const struct stores *stores, struct span span);
