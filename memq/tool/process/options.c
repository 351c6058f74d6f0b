#include "memq/tool/process/options.h"

#include "memq/recording/arena/write/arena.h"
#include "memq/recording/run/run.h"
#include "memq/tool/analysis/hooks.h"
#include "memq/tool/pools/pool_calls.h"
#include "memq/tool/process/file_names.h"
#include "memq/tool/process/server_environment.h"
#include "memq/tool/valgrind/kernel.h"

struct options options;

static const HChar *profile_pattern, *pause_function;

static void set_pause(const HChar *where) {
    if (VG_STREQ(where, "start"))
        options.pauses_at_start = true;
    else if (VG_STREQ(where, "exit"))
        options.pauses_at_exit = true;
    else if (analyses_choose_by_event(where))
        options.pause_event = where;
    else
        pause_function = where;
}

static bool parse_malloc_option(const HChar *argument) {
    if (!VG_(replacement_malloc_process_cmd_line_option)(argument)) return false;
    if (VG_(clo_xtree_memory) != Vg_XTMemory_None)
        VG_(fmsg_bad_option)(argument, "memq writes no xtree; `memq export` converts its profile.\n");
    return true;
}

Bool options_parse(const HChar *argument) {
    const struct option_spec *option = recorder_option_find(argument);
    if (!option) return parse_malloc_option(argument);
    // This refuses a change while the program runs.
    if (!VG_(check_clom)(cloP, argument, option->name, True)) return False;
    struct option_value *value = VG_(malloc)("memq.options", sizeof *value);
    const char *problem = recorder_option_add(argument, value);
    if (problem) VG_(fmsg_bad_option)(argument, "%s\n", problem);
    // These cannot wait for the last argument: an analysis may have to tell Valgrind what it needs.
    if (VG_STREQ(option->name, "collect")) analyses_choose(value->number);
    if (VG_STREQ(option->name, "pause-at")) set_pause(value->text);
    return True;
}

static void print_options(bool internal) {
    struct option_text buffer;
    for (const struct named_option_group *each = recorder_option_groups; each->group; each++) {
        if (each->analysis && !internal)
            VG_(printf)("\n  --collect=%s: %s\n", each->analysis, each->group->summary);
        FOR_EACH_OPTION (option, each->group->options)
            if (option->is_internal == internal) VG_(printf)("%s", option_help(option, "    ", &buffer));
    }
}

void options_print_usage(void) { print_options(false); }

void options_print_debug_usage(void) { print_options(true); }

bool options_were_given(const HChar *pattern) {
    for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_valgrind)); i++)
        if (VG_(string_match)(pattern, *(const HChar **)VG_(indexXA)(VG_(args_for_valgrind), i))) return true;
    return false;
}

static const char *keep(const HChar *text) { return text ? arena_text(text, VG_(strlen)(text)) : NULL; }

static const char *keep_path(const HChar *pattern) {
    HChar *path = file_name_for_process(pattern);
    const char *kept = keep(path);
    VG_(free)(path);
    return kept;
}

void options_pass_on(const HChar *option, const HChar *value) {
    HChar *argument = VG_(malloc)("memq.options", VG_(strlen)(option) + VG_(strlen)(value) + 2);
    VG_(sprintf)(argument, "%s=%s", option, value);
    VG_(addToXA)(VG_(args_for_valgrind), &argument);
}

// All the values of an option that repeats.
static const char **keep_all(const char *name, uint32_t *count) {
    const struct option_value *each = NULL;
    while ((each = recorder_option_next(name, each))) ++*count;
    const char **values = *count ? arena_allocate(*count * sizeof *values) : NULL;
    for (uint32_t i = 0; i < *count; i++) values[i] = keep((each = recorder_option_next(name, each))->text);
    return values;
}

// The option is Valgrind's own, and the last one counts. It is passed on as an absolute path, since a child
// may run in another directory.
static void publish_debuginfo_path(struct run_settings *settings) {
    static const HChar option[] = "--extra-debuginfo-path=";
    const HChar *path = "", *directory = VG_(get_startup_wd)();
    for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_valgrind)); i++) {
        const HChar *argument = *(const HChar **)VG_(indexXA)(VG_(args_for_valgrind), i);
        if (VG_STREQN(sizeof option - 1, argument, option)) path = argument + sizeof option - 1;
    }
    if (*path == '/') settings->extra_debuginfo_path = keep(path);
    if (*path == '/' || !*path || !directory) return;
    HChar *absolute = arena_allocate(VG_(strlen)(directory) + VG_(strlen)(path) + 2);
    VG_(sprintf)(absolute, "%s/%s", directory, path);
    options_pass_on("--extra-debuginfo-path", settings->extra_debuginfo_path = absolute);
}

static void begin_tree(struct run_settings *settings) {
    settings->is_first = true;
    settings->tree_started_ns = kernel_clock_ns(VKI_CLOCK_REALTIME);
    HChar started[24];
    VG_(sprintf)(started, "%llu", (ULong)settings->tree_started_ns);
    options_pass_on("--memq-tree-started", started);
    const HChar *library_path = server_environment_library_path();
    options_pass_on("--memq-tree-library-path", library_path);
    server_environment_init(library_path, "");
    const HChar *runtime_dir = VG_(getenv)("MEMQ_RUNTIME_DIR");
    if (runtime_dir) options_pass_on("--memq-tree-runtime-dir", runtime_dir);
    profile_pattern = file_name_anchor("--memq-out-file", profile_pattern);
    options_pass_on("--memq-out-file", profile_pattern);
    profile_pattern = file_name_resolve("--memq-out-file", profile_pattern, NULL);
    options_pass_on("--memq-tree-out-file", profile_pattern);
    const HChar *socket_pattern = recorder_option("memq-socket").text;
    if (!socket_pattern) return;
    socket_pattern = file_name_anchor("--memq-socket", socket_pattern);
    settings->socket_path = keep_path(file_name_resolve("--memq-socket", socket_pattern, NULL));
}

// The socket's path and the pause at the start are the first process's alone.
static void join_tree(struct run_settings *settings) {
    settings->tree_started_ns = recorder_option("memq-tree-started").number;
    server_environment_init(recorder_option("memq-tree-library-path").text,
                            recorder_option("memq-tree-runtime-dir").text);
    profile_pattern =
        file_name_resolve("--memq-out-file", profile_pattern, recorder_option("memq-tree-out-file").text);
    profile_pattern = file_name_anchor("--memq-out-file", profile_pattern);
    options.pauses_at_start = false;
}

static void refuse_idle_options(void) {
    for (enum analysis analysis = 0; analysis < ANALYSIS_COUNT; analysis++) {
        const struct named_option_group *each = &recorder_option_groups[analysis + 1];
        FOR_EACH_OPTION (option, each->group->options) {
            if (!option->needs_analysis || analysis_is_on(analysis) ||
                !recorder_option(option->name).is_given)
                continue;
            VG_(fmsg)("--%s needs --collect=%s\n", option->name, each->analysis);
            VG_(exit)(1);
        }
    }
}

void options_publish(void) {
    struct run_settings *settings = &RUN->settings;
    settings->saved_extras = recorder_option("save").number;
    struct option_value interval = recorder_option("save-every");
    settings->save_every_seconds = interval.is_given ? interval.number : 0;
    settings->pause_function = keep(pause_function);
    settings->allocator_patterns = keep_all("alloc-fn", &settings->allocator_pattern_count);
    settings->toggle_patterns = keep_all("toggle-collect", &settings->toggle_pattern_count);
    pool_calls_init();
    publish_debuginfo_path(settings);
    analyses_init();
    refuse_idle_options();
    profile_pattern = recorder_option("memq-out-file").text;
    if (recorder_option("memq-tree-started").is_given)
        join_tree(settings);
    else
        begin_tree(settings);
    settings->profile_path = keep_path(profile_pattern);
}

const HChar *options_profile_pattern(void) { return profile_pattern; }

void options_publish_for_child(void) {
    struct run_settings *settings = &RUN->settings;
    settings->is_first = false;
    settings->socket_path = NULL;
    settings->profile_path = keep_path(profile_pattern);
}
