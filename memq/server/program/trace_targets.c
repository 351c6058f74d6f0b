#include "memq/server/program/trace_targets.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "memq/server/program/arena_map.h"
#include "memq/server/program/link.h"
#include "memq/tables/data/elements.h"
#include "memq/tables/data/expressions.h"
#include "memq/tables/names/binaries.h"
#include "memq/tables/names/names.h"

static const char *read_number(const char *text, uint64_t *number) {
    char *end;
    text += strspn(text, " ");
    errno = 0;
    *number = strtoull(text, &end, text[0] == '0' && tolower((unsigned char)text[1]) == 'x' ? 16 : 10);
    return isdigit((unsigned char)*text) && !errno ? end + strspn(end, " ") : NULL;
}

static bool locate_range(const char *text, struct located *found, struct picoql_error *error) {
    uint64_t size = 0;
    text = read_number(text, &found->address);
    text = text && *text == '+' ? read_number(text + 1, &size) : NULL;
    found->part.size = size;
    return (text && !*text && found->address + size >= size) ||
           picoql_fail(error, PICOQL_ERROR_FAILED, "give an address as ADDRESS+SIZE, such as 0x4a3c040+8");
}

// A name may be a variable's or a type's. The error is that of the reading which came further.
static enum trace_kind locate(const char *text, struct located *found, struct picoql_error *error) {
    text += strspn(text, " ");
    if (isdigit((unsigned char)*text))
        return locate_range(text, found, error) ? TRACE_OF_RANGE : TRACE_REFUSED;
    struct memory_reader reader = {0};
    bool is_found = expression_locate(text, &reader, found, error);
    memory_reader_deinit(&reader);
    if (is_found) return TRACE_OF_RANGE;
    const struct data_type *type;
    struct picoql_error of_field;
    if (expression_locate_field(text, &type, found, &of_field)) return TRACE_OF_FIELD;
    size_t name_length = strcspn(text, ".[-");
    if (strcspn(text, " <") < name_length ||
        (error->kind == PICOQL_ERROR_UNAVAILABLE && of_field.kind != PICOQL_ERROR_UNAVAILABLE &&
         text[name_length] == '.'))
        *error = of_field;
    return error->kind == PICOQL_ERROR_UNAVAILABLE ? TRACE_UNRESOLVED : TRACE_REFUSED;
}

static bool can_trace(const struct located *found, struct picoql_error *error) {
    if (found->is_wild)
        return picoql_fail(error, PICOQL_ERROR_FAILED,
                           "a pointer on the way leads nowhere; use .trace in the shell once it is set");
    if (!found->part.size || found->part.size > MAX_TRACED_SIZE)
        return picoql_fail(error, PICOQL_ERROR_LIMIT, "a target may have 1 to %d bytes, and this has %llu",
                           MAX_TRACED_SIZE, (unsigned long long)found->part.size);
    return true;
}

static bool is_signed(struct data_part part) {
    const struct data_value *values;
    binaries_lock();
    bool has_sign = part.type.addr && data_values(part, &values) == 1 &&
                    (values->kind == VALUE_SIGNED || (values->kind == VALUE_ENUM && values->is_signed));
    binaries_unlock();
    return has_sign;
}

bool trace_targets_resolve(struct trace *trace, struct picoql_error *error) {
    struct located found = {0};
    trace->kind = locate(trace->target, &found, error);
    if (trace->kind > TRACE_REFUSED && !can_trace(&found, error)) trace->kind = TRACE_REFUSED;
    if (trace->kind <= TRACE_REFUSED) {
        snprintf(trace->problem, sizeof trace->problem, "%.255s", error->message);
        return false;
    }
    trace->address = trace->kind == TRACE_OF_RANGE ? found.address : 0;
    trace->size = found.part.size;
    trace->bit_size = trace->size <= sizeof(int64_t) ? found.part.bit_size : 0;
    trace->bit_offset = trace->bit_size ? found.part.bit_offset : 0;
    trace->is_signed = is_signed(found.part);
    return true;
}

struct search {
    const struct data_type *type;
    uint64_t offset;
    ARRAY(struct trace_run) runs;
};

static bool add_global(void *context, const struct data_variable *variable, uint64_t address) {
    struct search *search = context;
    uint64_t stride = search->type->size;
    if (!variable->element || variable->size < stride ||
        !data_types_are_alike(variable->element, search->type))
        return true;
    return ARRAY_PUSH(&search->runs,
                      ((struct trace_run){address + search->offset, stride, variable->size / stride}));
}

static bool find_fields(uint32_t id, uint32_t site, struct search *search) {
    static struct search known[MAX_TRACES];
    if (!site || !known[id].type) {
        struct located found;
        struct picoql_error error;
        if (!expression_locate_field(TRACING->traces[id].target, &known[id].type, &found, &error))
            return false;
        known[id].offset = found.address;
    }
    *search = known[id];
    if (!site) return elements_visit_globals(add_global, search);
    struct site_elements elements = elements_of_site(site);
    if (!elements.type || !data_types_are_alike(elements.type, search->type)) return true;
    bool is_array = elements.is_array && !search->type->is_open;
    struct trace_run run = {elements.start + search->offset, search->type->size, is_array ? UINT64_MAX : 1};
    return ARRAY_PUSH(&search->runs, run);
}

static bool find_runs(uint32_t id, uint32_t site, struct search *search) {
    struct picoql_error error;
    if (!arena_map_update(&error)) return false;
    struct trace *trace = &TRACING->traces[id];
    if (trace->kind == TRACE_UNRESOLVED) trace_targets_resolve(trace, &error);
    if (trace->kind == TRACE_OF_FIELD) return find_fields(id, site, search);
    return trace->kind != TRACE_OF_RANGE ||
           ARRAY_PUSH(&search->runs, ((struct trace_run){trace->address, trace->size, 1}));
}

void trace_targets_answer(const struct link_request *request) {
    struct search search = {0};
    names_lock();
    bool succeeded = request->subject < MAX_TRACES && find_runs(request->subject, request->address, &search);
    names_unlock();
    link_answer(request, succeeded, search.runs.count, search.runs.items,
                search.runs.count * sizeof *search.runs.items);
    free(search.runs.items);
}
