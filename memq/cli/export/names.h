// A program's names can hold any byte but NUL. These make them fit for a format, and number them.
#ifndef MEMQ_CLI_EXPORT_NAMES_H
#define MEMQ_CLI_EXPORT_NAMES_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

// One line of UTF-8: what cannot be printed, and the ASCII characters in `reserved`, become \xNN.
// NULL becomes "???". The caller frees the text.
char *legible(const char *name, const char *reserved);
void write_legible(FILE *out, const char *name, const char *reserved);

// The legible name as a JSON string.
void write_json_name(FILE *out, const char *name);

// The counter of `key` in a JSON object that serves as a hash table; a new one is 0. Keys need not be UTF-8.
json_t *counter_of(json_t *table, const char *key);

// Numbers the keys of such a table from 1, in order of first use.
int64_t number_of(json_t *table, const char *key, bool *is_new);

#endif
