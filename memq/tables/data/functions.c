// The SQL functions that read the program's memory.
//
//     SELECT value_of('config.peer->port'), string_at(value_of('config.motto'));
#include <sqlite3.h>

#include "memq/tables/data/decode.h"
#include "memq/tables/data/expressions.h"
#include "memq/tables/data/live.h"
#include "memq/tables/names/binaries.h"

static void give_value(sqlite3_context *result, struct picoql_value value) {
    switch (value.type) {
    case PICOQL_NULL:
        if (value.size) sqlite3_result_error(result, value.bytes, -1);
        break;
    case PICOQL_INTEGER: sqlite3_result_int64(result, value.integer); break;
    case PICOQL_REAL: sqlite3_result_double(result, value.real); break;
    case PICOQL_TEXT: sqlite3_result_text(result, value.bytes, (int)value.size, SQLITE_TRANSIENT); break;
    case PICOQL_BLOB: sqlite3_result_blob(result, value.bytes, (int)value.size, SQLITE_TRANSIENT); break;
    }
}

#define FAILURE(...) picoql_failure(picoql_textf(__VA_ARGS__).bytes)

// An address may come as text, as hex_address() and debuggers write it.
static bool read_integer(sqlite3_value *argument, uint64_t *number) {
    int type = sqlite3_value_numeric_type(argument);
    *number = sqlite3_value_int64(argument);
    if (type != SQLITE_TEXT)
        return type == SQLITE_INTEGER ||
               (type == SQLITE_FLOAT && (double)(int64_t)*number == sqlite3_value_double(argument));
    const char *text = (const char *)sqlite3_value_text(argument);
    char *end = NULL;
    if (text && !sqlite3_strnicmp(text, "0x", 2)) *number = strtoull(text, &end, 16);
    return end && !*end;
}

static struct picoql_value bytes_at(struct memory_reader *reader, sqlite3_value **arguments) {
    uint64_t address, size;
    if (!read_integer(arguments[0], &address)) return picoql_failure("bytes_at() takes an address");
    if (!read_integer(arguments[1], &size) || size > MAX_VALUE_BYTES)
        return FAILURE("bytes_at() takes a size from 0 to %d MiB", MAX_VALUE_MIB);
    const char *bytes = memory_reader_view(reader, address, size);
    return bytes ? picoql_blob(bytes, size) : picoql_null();
}

static struct picoql_value string_at(struct memory_reader *reader, sqlite3_value **arguments) {
    uint64_t address;
    if (!read_integer(arguments[0], &address)) return picoql_failure("string_at() takes an address");
    size_t length;
    const char *text = memory_reader_string(reader, address, &length);
    return text ? picoql_text_n(text, length) : picoql_null();
}

static struct picoql_value read_located(const char *expression, struct located found,
                                        struct memory_reader *reader) {
    const struct data_value *values = found.value;
    binaries_lock();
    size_t count = values ? 1 : data_values(found.part, &values);
    binaries_unlock();
    if (!count)
        return FAILURE("`%s` has no type that can be read; try bytes_at(value_of('&%s'), %llu)", expression,
                       expression, (unsigned long long)found.part.size);
    if (!found.value && values->name)
        return FAILURE("`%s` has members; name one, as in `%s.%s`", expression, expression, values->name);
    struct data_value value = *values;
    if (found.part.bit_size) {
        value.bit_offset = found.part.bit_offset;
        value.bit_size = found.part.bit_size;
        value.size = found.part.size;
    }
    return found.is_wild ? picoql_null()
                         : decode_value(&value, &(struct datum){.reader = reader, .address = found.address});
}

static struct picoql_value value_of(struct memory_reader *reader, sqlite3_value **arguments) {
    const char *expression = (const char *)sqlite3_value_text(arguments[0]);
    if (!expression) return out_of_memory();
    expression += strspn(expression, " \t\r\n");
    bool wants_address = *expression == '&';
    struct located found;
    struct picoql_error error;
    if (!expression_locate(expression + wants_address, reader, &found, &error))
        return FAILURE("%s", error.message);
    if (!wants_address) return read_located(expression, found, reader);
    if (found.value || found.part.bit_size) return FAILURE("`%s` has no address of its own", expression + 1);
    return found.is_wild ? picoql_null() : picoql_integer(found.address);
}

static void call(struct picoql_value (*function)(struct memory_reader *, sqlite3_value **),
                 const struct snapshot *snapshot, sqlite3_context *result, sqlite3_value **arguments,
                 int count) {
    for (int i = 0; i < count; i++)
        if (sqlite3_value_type(arguments[i]) == SQLITE_NULL) return;
    struct memory_reader reader = {0};
    struct picoql_value value = !snapshot->has_memory || snapshot->is_torn ? picoql_failure(NO_PROGRAM)
                                : memory_reader_init(&reader, snapshot)    ? function(&reader, arguments)
                                                                           : out_of_memory();
    // A program that has just been killed reads as nothing.
    give_value(result, value.type == PICOQL_NULL && !memory_is_readable(snapshot) ? picoql_failure(NO_PROGRAM)
                                                                                  : value);
    memory_reader_deinit(&reader);
}

#define DEFINE_CALL(function, count)                                                                         \
    static void call_##function(void *context, sqlite3_context *result, sqlite3_value **arguments) {         \
        call(function, context, result, arguments, count);                                                   \
    }
DEFINE_CALL(bytes_at, 2)
DEFINE_CALL(string_at, 1)
DEFINE_CALL(value_of, 1)

const struct picoql_function live_functions[] = {
    {"bytes_at", 2, call_bytes_at}, {"string_at", 1, call_string_at}, {"value_of", 1, call_value_of}, {0}};
