// Counts and numbers names, in a JSON object that serves as a hash table. Keys need not be UTF-8.
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

// The counter of `key`; a new one is 0.
json_t *counter_of(json_t *table, const char *key);

// Numbers the keys from 1, in order of first use.
int64_t number_of(json_t *table, const char *key, bool *is_new);
