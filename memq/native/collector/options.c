#include "memq/native/collector/options.h"

#include <stdlib.h>
#include <string.h>

#include "memq/native/collector/program.h"
#include "memq/options/recorder.h"
#include "memq/options/words.h"
#include "memq/process/link.h"
#include "memq/process/settings.h"
#include "memq/process/text.h"

struct native_options options = {.debuginfo_path = ""};

static char child_options[MAX_OPTIONS_BYTES] = "MEMQ_OPTIONS=";

// Valgrind's own, as far as they mean something here.
static const struct option_spec num_callers = OPTION_NUMBER("num-callers", "N", NULL, .min = 1, .max = 500),
                                trace_children = OPTION_YES_NO("trace-children", NULL);

static void pass_on(const char *word) {
    size_t length = strlen(child_options);
    if (length + 2 * strlen(word) + 2 <= sizeof child_options)
        words_put(child_options + length, word);
    else if (options.traces_children)
        host_refuse("the options are too long to pass on to children");
}

void host_pass_on(const char *option, const char *value) {
    char *word = host_format("%s=%s", option, value);
    pass_on(word);
    free(word);
}

bool host_is_verbose(void) { return !options.is_quiet; }

static int64_t parse(const struct option_spec *option, const char *word) {
    struct option_text buffer;
    int64_t number;
    const char *problem = option_parse(option, strchr(word, '=') + 1, &number, &buffer);
    if (problem) host_refuse("bad option %s: %s", word, problem);
    return number;
}

static bool works_natively(const struct option_spec *option, const struct option_value *value) {
    static const char *const names[] = {"memq-out-file", "memq-socket", "alloc-fn", "keep-freed",
                                        "save",          "save-every",  "sample"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (!strcmp(option->name, names[i])) return true;
    if (!strcmp(option->name, "pause-at")) {
        options.pauses_at_start |= !strcmp(value->text, "start");
        options.pauses_at_exit |= !strcmp(value->text, "exit");
        return !strcmp(value->text, "start") || !strcmp(value->text, "exit");
    }
    return option->is_internal || (!strcmp(option->name, "collect") && !value->number);
}

static void add_recorder_option(const char *word) {
    const struct option_spec *option = recorder_option_find(word);
    if (!option) host_refuse("the native recorder has no option %s; see `memq run --help`", word);
    struct option_value *value = host_allocate(sizeof *value);
    const char *problem = recorder_option_add(word, value);
    if (problem) host_refuse("bad option %s: %s", word, problem);
    if (!works_natively(option, value)) host_refuse("%s needs a run without --native", word);
}

static void add_option(const char *word) {
    const char *path = option_skip(word, "--extra-debuginfo-path=");
    if (!strcmp(word, "-q") || !strcmp(word, "--quiet"))
        options.is_quiet = true;
    else if (!strcmp(word, "-v") || !strcmp(word, "--verbose"))
        options.is_quiet = false;
    else if (path)
        options.debuginfo_path = path;
    else if (option_skip(word, "--num-callers="))
        options.stack_limit = parse(&num_callers, word);
    else if (option_skip(word, "--trace-children="))
        options.traces_children = parse(&trace_children, word);
    else if (strcmp(word, "--native") != 0 && strcmp(word, "--tool=memq") != 0)
        add_recorder_option(word);
}

void options_parse(void) {
    static char *text;
    const char *given = text_of_variable("MEMQ_OPTIONS");
    char *rest = text = host_format("%s", given ? given : "");
    for (const char *word; (word = words_next(&rest));) {
        add_option(word);
        if (!option_skip(word, "--memq-status-fd=")) pass_on(word);
    }
}

void options_publish(void) {
    struct option_value sample = recorder_option("sample");
    RUN->settings.sample_bytes = sample.is_given ? sample.number : 0;
    RUN->settings.stack_limit = options.stack_limit;
    settings_publish(options.debuginfo_path);
    if (recorder_option("memq-status-fd").is_given) link_report_to(SERVER_FD_STATUS);
}

void options_fill_channel(void) {
    channel->pauses_at_start = options.pauses_at_start && RUN->settings.is_first;
    channel->traces_children = options.traces_children;
    channel->stack_limit =
        options.stack_limit ? options.stack_limit + 1 : MAX_FRAMES;  // malloc under `new` is dropped
    channel->sample_bytes = RUN->settings.sample_bytes;
    if (options.traces_children) memcpy(channel->child_options, child_options, strlen(child_options) + 1);
}
