#include "memq/options/recorder.h"

#include "memq/options/pool_declaration.h"
#include "memq_analyses.h"

static const char *check_pause(const char *where) {
    return *where ? NULL : "Give start, exit, error, traced-write or a function's name.";
}

static const char *check_target(const char *target) {
    return *target ? NULL : "Give a global, TYPE.FIELD or ADDRESS+SIZE.";
}

#define LISTED(name) ", " #name

static const struct option_group core_options = {
    .options = OPTIONS(
        OPTION("memq-out-file", "FILE", "The profile, in whose name %p is the pid and %q{VAR} a variable",
               .default_value = "memq.out.%p", .letter = 'o'),
        OPTION("memq-socket", "PATH",
               "Serve queries about the first process there. Otherwise its socket is in a private directory, "
               "and is found by pid"),
        OPTION(
            "pause-at", "start|exit|error|traced-write|FUNCTION",
            "Hold the program there until a client says `.resume`, or SIGINT or SIGTERM arrives. A function "
            "pauses at its first call, and must not be inlined. `error` is the first memory error, and "
            "`traced-write` is every write that --trace-writes records",
            .check = check_pause, .repeats = true),
        OPTION("trace-writes", "TARGET",
               "Record each write to a global such as config.limit, to TYPE.FIELD in every instance, or to "
               "ADDRESS+SIZE, with its stack and the old and new value",
               .check = check_target, .repeats = true),
        OPTION("alloc-fn", "GLOB", "Treat matching functions as part of the allocator", .repeats = true),
        OPTION("pool-fn", "NAME(ARGS)",
               "Record the blocks of this allocator function as pool objects. Each argument is size, count, "
               "ptr, "
               "pool or _",
               .check = pool_declaration_check, .repeats = true),
        OPTION_NUMBER(
            "keep-freed", "N",
            "Keep the latest N freed objects as rows of `objects`, beside the 1,000 largest. `sites` "
            "counts them all",
            .default_value = "100000", .max = 1000000000),
        OPTION_NUMBER("max-contexts", "N",
                      "The most rows in `contexts`, beside the first function of each stack and the overflow",
                      .default_value = "100000", .min = 1, .max = 10000000),
        OPTION_SET(
            "save", "pointers, shadow, packed",
            "Save `pointers` or `shadow` in full. Otherwise a profile has no `pointers`, and `shadow` only "
            "for the "
            "1,000 largest objects. `packed` stores `objects` and `leaks` compactly even if they have under "
            "a million rows",
            .default_value = "none"),
        OPTION_NUMBER("save-every", "SECONDS", "Also save the profile at this interval", .min = 1,
                      .max = 1000000),
        OPTION_NUMBER(
            "sample", "BYTES",
            "With --native, record one block for every BYTES allocated, on average. Sums are then estimates",
            .min = 1, .max = 1LL << 36),
        OPTION_SET("collect", &(MEMQ_ANALYSES(LISTED))[2], "Add these analyses, or `all`",
                   .default_value = "none", .repeats = true),
        OPTION_YES_NO(
            "collect-atstart",
            "Whether reads and writes count from the start. While they do not, the analyses cache, flow, "
            "loops and variables cost next to nothing",
            .default_value = "yes"),
        OPTION("toggle-collect", "GLOB",
               "Count only inside matching functions; or with --collect-atstart=yes, only outside them",
               .repeats = true),

        OPTION_NUMBER("memq-status-fd", "FD", "Where to report on the profile to `memq run`",
                      .max = INT32_MAX, .is_internal = true),
        OPTION_NUMBER("memq-launcher-fd", "FD", "Where to ask for a server, after setuid or chroot",
                      .max = INT32_MAX, .is_internal = true),
        OPTION_NUMBER("memq-tree-started", "NANOSECONDS", "Passed on by exec: when the first process began",
                      .max = INT64_MAX, .is_internal = true),
        OPTION("memq-tree-out-file", "FILE", "Likewise: its profile, for a process that lacks a %q{VAR}",
               .is_internal = true),
        OPTION("memq-tree-library-path", "PATH", "Likewise: its LD_LIBRARY_PATH, for the servers",
               .default_value = "", .is_internal = true),
        OPTION("memq-tree-runtime-dir", "PATH", "Likewise: its MEMQ_RUNTIME_DIR", .default_value = "",
               .is_internal = true)),
};

#define DECLARE(name) extern const struct option_group name##_options;
#define NAMED(name) {#name, &name##_options},
MEMQ_ANALYSES(DECLARE)

const struct named_option_group recorder_option_groups[] = {{NULL, &core_options}, MEMQ_ANALYSES(NAMED){0}};

static struct option_value *given, **given_end = &given;
static struct option_text problem;

// `text` is a name, followed by `end`.
static const struct option_spec *find(const char *text, char end) {
    for (const struct named_option_group *each = recorder_option_groups; text && each->group; each++)
        FOR_EACH_OPTION (option, each->group->options) {
            const char *rest = option_skip(text, option->name);
            if (rest && *rest == end) return option;
        }
    return NULL;
}

const struct option_spec *recorder_option_find(const char *argument) {
    return find(option_skip(argument, "--"), '=');
}

const char *recorder_option_add(const char *argument, struct option_value *storage) {
    const struct option_spec *option = recorder_option_find(argument);
    const char *text = option_skip(argument + 2, option->name) + 1;
    *storage = (struct option_value){.text = text, .is_given = true, .option = option};
    const char *wrong = option_parse(option, text, &storage->number, &problem);
    if (wrong) return wrong;
    *given_end = storage;
    given_end = &storage->next;
    return NULL;
}

static const struct option_spec *declared(const char *name) {
    const struct option_spec *option = find(name, '\0');
    if (!option) __builtin_trap();
    return option;
}

const struct option_value *recorder_option_next(const char *name, const struct option_value *previous) {
    const struct option_spec *option = declared(name);
    const struct option_value *value = previous ? previous->next : given;
    while (value && value->option != option) value = value->next;
    return value;
}

struct option_value recorder_option(const char *name) {
    const struct option_spec *option = declared(name);
    struct option_value last = {.text = option->default_value, .number = -1, .option = option};
    if (last.text) option_parse(option, last.text, &last.number, &problem);
    for (const struct option_value *value = given; value; value = value->next)
        if (value->option == option) last = *value;
    return last;
}
