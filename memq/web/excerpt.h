// The copy of a profile that goes into an HTML report: one instant, with --alloc-fn applied for good, and
// without its smaller objects if it has very many (sql/session/slim_*.sql).
#pragma once

#include "memq/client/target.h"

struct excerpt {
    struct target target;
    unsigned char *bytes;
    size_t size;
};

// `notice`, if any, is added to `notices` as source_capped. The excerpt's target gets the options' baseline.
// Deinitialise the excerpt only if this succeeds; otherwise it has no bytes.
bool excerpt_init(struct excerpt *excerpt, struct target *original, const struct target_options *options,
                  const char *notice, struct picoql_error *error);
void excerpt_deinit(struct excerpt *excerpt);
