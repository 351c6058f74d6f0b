// pprof's profile.proto, gzipped: a sample for each heap site, or each context. Repeated fields may come in
// any order, so strings, functions and locations are added when they are first used.
#include <stdlib.h>

#include "memq/cli/export/counters.h"
#include "memq/cli/export/protobuf.h"
#include "memq/cli/export/stacks.h"
#include "memq/cli/gzip.h"
#include "memq/cli/printable.h"
#include "memq/client/memory.h"

enum { FRAMES, SAMPLES, MODULES };
enum { MODULE_PATH, MODULE_BUILD_ID, MODULE_START, MODULE_END };

// The field numbers of each message.
enum { SAMPLE_TYPE = 1, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING, DEFAULT_SAMPLE_TYPE = 14 };
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES };
enum { MAPPING_ID = 1, MAPPING_START, MAPPING_LIMIT, MAPPING_FILE = 5, MAPPING_BUILD_ID };
enum { MAPPING_HAS_FUNCTIONS = 7, MAPPING_HAS_FILES, MAPPING_HAS_LINES, MAPPING_HAS_INLINE_FRAMES };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4 };

struct writer {
    struct message profile;
    struct call_stacks stacks;
    const struct picoql_result *modules;
    json_t *strings, *functions;
    bool *has_location;  // By frame.
    bool *known_figures;
    int figure_count;
};

static int64_t string_index(struct writer *writer, const char *name) {
    char *text = printable_name(name ? name : "", "");
    bool is_new;
    int64_t number = number_of(writer->strings, text, &is_new);
    if (is_new) message_add_bytes(&writer->profile, STRING, text, strlen(text));
    free(text);
    return number - 1;
}

// Without a system name, pprof leaves the name as it is.
static int64_t function_id(struct writer *writer, const struct stack_frame *frame) {
    int64_t name = string_index(writer, frame->function), file = string_index(writer, frame->file);
    char *key = new_text("%lld %lld", (long long)name, (long long)file);
    bool is_new;
    int64_t id = number_of(writer->functions, key, &is_new);
    free(key);
    if (!is_new) return id;
    struct message function = {0};
    message_add_number(&function, FUNCTION_ID, id);
    message_add_number(&function, FUNCTION_NAME, name);
    message_add_number(&function, FUNCTION_FILE, file);
    message_add_part(&writer->profile, FUNCTION, &function);
    return id;
}

static size_t mapping_id(const struct picoql_result *modules, const struct stack_frame *frame) {
    for (size_t i = 0; frame->module && i < modules->row_count; i++) {
        const struct picoql_value *row = picoql_result_row(modules, i);
        if (frame->address >= integer_of(row[MODULE_START]) && frame->address < integer_of(row[MODULE_END]) &&
            strcmp(frame->module, row[MODULE_PATH].bytes) == 0)
            return i + 1;
    }
    return 0;
}

static void add_location(struct writer *writer, const size_t *frames, size_t count) {
    const struct stack_frame *innermost = &writer->stacks.frames[frames[0]];
    struct message location = {0};
    message_add_number(&location, LOCATION_ID, frames[0] + 1);
    message_add_number(&location, LOCATION_MAPPING, mapping_id(writer->modules, innermost));
    message_add_number(&location, LOCATION_ADDRESS, innermost->address);
    for (size_t i = 0; i < count; i++) {
        const struct stack_frame *frame = &writer->stacks.frames[frames[i]];
        struct message line = {0};
        message_add_number(&line, LINE_FUNCTION, function_id(writer, frame));
        message_add_number(&line, LINE_NUMBER, frame->line);
        message_add_part(&location, LOCATION_LINE, &line);
    }
    message_add_part(&writer->profile, LOCATION, &location);
}

// A location is one call instruction: the functions inlined there, and the one that they are inlined into.
// Its innermost frame stands for it, since the frame's address settles the others.
static void add_sample(struct writer *writer, const struct call_stack *stack) {
    struct message sample = {0}, locations = {0}, values = {0};
    for (size_t start = stack->first_caller, end = start; start < stack->depth; start = ++end) {
        while (end + 1 < stack->depth && writer->stacks.frames[stack->frames[end]].inlined) end++;
        size_t frame = stack->frames[start];
        if (!writer->has_location[frame]) add_location(writer, stack->frames + start, end - start + 1);
        writer->has_location[frame] = true;
        message_add_varint(&locations, frame + 1);
    }
    for (int i = 0; i < writer->figure_count; i++)
        if (writer->known_figures[i]) message_add_varint(&values, integer_of(stack->figures[i]));
    message_add_part(&sample, SAMPLE_LOCATIONS, &locations);
    message_add_part(&sample, SAMPLE_VALUES, &values);
    message_add_part(&writer->profile, SAMPLE, &sample);
}

static void add_sample_types(struct writer *writer, const struct picoql_result *samples,
                             const char *preferred) {
    for (int i = 0; i < writer->figure_count; i++) {
        writer->known_figures[i] = !column_has_null(samples, i + 1);
        if (!writer->known_figures[i]) continue;
        const char *name = samples->names[i + 1];
        bool in_bytes = strstr(name, "_space") || strstr(name, "_bytes");
        struct message type = {0};
        message_add_number(&type, TYPE_NAME, string_index(writer, name));
        message_add_number(&type, TYPE_UNIT, string_index(writer, in_bytes ? "bytes" : "count"));
        message_add_part(&writer->profile, SAMPLE_TYPE, &type);
    }
    message_add_number(&writer->profile, DEFAULT_SAMPLE_TYPE, string_index(writer, preferred));
}

// A mapping that has its symbols keeps pprof from looking for the binary.
static void add_mapping(struct writer *writer, size_t id, const struct picoql_value *row) {
    struct message mapping = {0};
    message_add_number(&mapping, MAPPING_ID, id);
    message_add_number(&mapping, MAPPING_START, integer_of(row[MODULE_START]));
    message_add_number(&mapping, MAPPING_LIMIT, integer_of(row[MODULE_END]));
    message_add_number(&mapping, MAPPING_FILE, string_index(writer, row[MODULE_PATH].bytes));
    message_add_number(&mapping, MAPPING_BUILD_ID, string_index(writer, text_of(row[MODULE_BUILD_ID])));
    for (int flag = MAPPING_HAS_FUNCTIONS; flag <= MAPPING_HAS_INLINE_FRAMES; flag++)
        message_add_number(&mapping, flag, true);
    message_add_part(&writer->profile, MAPPING, &mapping);
}

static void write_gzipped(FILE *out, const struct message *message) {
    size_t size;
    unsigned char *packed = gzipped(message->items, message->count, &size);
    fwrite(packed, 1, size, out);
    free(packed);
}

bool export_pprof(struct export_job *job, FILE *out, struct picoql_error *error) {
    const char *of_sites[] = {export_sql("frames"), export_sql("pprof"), export_sql("pprof_modules"), NULL};
    const char *of_calls[] = {export_sql("contexts"), export_sql("pprof_modules"), NULL};
    if (!export_gather(job, job->follows_calls ? of_calls : of_sites, error)) return false;
    struct writer writer = {
        .modules = &job->results[MODULES],
        .strings = allocated(json_object()),
        .functions = allocated(json_object()),
        .figure_count = job->results[SAMPLES].column_count - 1,
    };
    call_stacks_init(&writer.stacks, job);
    writer.has_location = new_array(writer.stacks.frame_count, sizeof(bool));
    writer.known_figures = new_array(writer.figure_count, sizeof(bool));

    string_index(&writer, "");  // Must be the first.
    add_sample_types(&writer, &job->results[SAMPLES], job->follows_calls ? "instructions" : "alloc_space");
    for (size_t i = 0; i < writer.modules->row_count; i++)
        add_mapping(&writer, i + 1, picoql_result_row(writer.modules, i));
    for (size_t i = 0; i < writer.stacks.count; i++) add_sample(&writer, &writer.stacks.items[i]);
    write_gzipped(out, &writer.profile);

    free(writer.profile.items);
    free(writer.has_location);
    free(writer.known_figures);
    json_decref(writer.strings);
    json_decref(writer.functions);
    call_stacks_deinit(&writer.stacks);
    return true;
}
