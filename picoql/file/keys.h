// Integer keys with their rowids, collected in the order of the rowids and then sorted.
#ifndef PICOQL_FILE_KEYS_H
#define PICOQL_FILE_KEYS_H

#include "picoql/file/btree.h"

// Sorts by key, and keeps the order of equal ones. When memory runs out, it fails `pages`.
void picoql_keys_sort(struct picoql_pages *pages, struct picoql_key_entry *entries, size_t count);

#endif
