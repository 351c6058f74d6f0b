#include "memq/cli/export/counters.h"

#include "memq/client/memory.h"

json_t *counter_of(json_t *table, const char *key) {
    json_t *counter = json_object_get(table, key);
    if (counter) return counter;
    json_object_set_new_nocheck(table, key, json_integer(0));
    return allocated(json_object_get(table, key));
}

int64_t number_of(json_t *table, const char *key, bool *is_new) {
    json_t *number = counter_of(table, key);
    *is_new = json_integer_value(number) == 0;
    if (*is_new) json_integer_set(number, (json_int_t)json_object_size(table));
    return json_integer_value(number);
}
