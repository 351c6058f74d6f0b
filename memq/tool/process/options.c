#include "memq/tool/process/options.h"

#include "memq/recording/arena/write/arena.h"
#include "memq/recording/run/run.h"
#include "memq/tool/analysis/hooks.h"
#include "memq/tool/process/file_names.h"
#include "memq/tool/process/server_environment.h"
#include "memq/tool/valgrind/kernel.h"

enum { MAX_KEEP_FREED = 1000000000, MAX_SAVE_EVERY = 1000000 };

struct options options = {.keep_freed = 100000, .status_fd = -1, .launcher_fd = -1};

static const HChar *profile_pattern = "memq.out.%p", *socket_pattern, *pause_function;
static XArray *allocator_patterns;
static UInt saved_extras, save_every_seconds;

// Given only to the later processes of a tree.
static Long tree_started_ns;
static const HChar *tree_profile_pattern, *tree_library_path = "", *tree_runtime_dir = "";

static void set_pause(const HChar *argument, const HChar *where) {
    if (!*where) VG_(fmsg_bad_option)(argument, "Give start, exit, error or a function's name.\n");
    if (VG_STREQ(where, "start"))
        options.pauses_at_start = true;
    else if (VG_STREQ(where, "exit"))
        options.pauses_at_exit = true;
    else if (analyses_choose_by_event(where))
        options.pause_event = where;
    else
        pause_function = where;
}

static void add_allocator_pattern(const HChar *argument, const HChar *pattern) {
    if (!*pattern) VG_(fmsg_bad_option)(argument, "Give a function's name, or a pattern with * and ?.\n");
    if (!allocator_patterns)
        allocator_patterns = VG_(newXA)(VG_(malloc), "memq.options", VG_(free), sizeof pattern);
    VG_(addToXA)(allocator_patterns, &pattern);
}

static bool parse_malloc_option(const HChar *argument) {
    if (!VG_(replacement_malloc_process_cmd_line_option)(argument)) return false;
    if (VG_(clo_xtree_memory) != Vg_XTMemory_None)
        VG_(fmsg_bad_option)(argument, "memq writes no xtree; `memq export` converts its profile.\n");
    return true;
}

Bool options_parse(const HChar *argument) {
    const HChar *text;
    if (VG_STR_CLO(argument, "--pause-at", text)) {
        set_pause(argument, text);
    } else if (VG_STR_CLO(argument, "--alloc-fn", text)) {
        add_allocator_pattern(argument, text);
    } else if (VG_STR_CLO(argument, "--memq-out-file", profile_pattern) ||
               VG_STR_CLO(argument, "--memq-socket", socket_pattern)) {
        if (!VG_(strchr)(argument, '=')[1]) VG_(fmsg_bad_option)(argument, "Give a path.\n");
    } else {
        return VG_BINT_CLO(argument, "--keep-freed", options.keep_freed, 0, MAX_KEEP_FREED) ||
               VG_USET_CLO(argument, "--save", "pointers,shadow", saved_extras) ||
               VG_BINT_CLO(argument, "--save-every", save_every_seconds, 1, MAX_SAVE_EVERY) ||
               VG_INT_CLO(argument, "--memq-status-fd", options.status_fd) ||
               VG_INT_CLO(argument, "--memq-launcher-fd", options.launcher_fd) ||
               VG_INT_CLO(argument, "--memq-tree-started", tree_started_ns) ||
               VG_STR_CLO(argument, "--memq-tree-out-file", tree_profile_pattern) ||
               VG_STR_CLO(argument, "--memq-tree-library-path", tree_library_path) ||
               VG_STR_CLO(argument, "--memq-tree-runtime-dir", tree_runtime_dir) ||
               analyses_parse_option(argument) || parse_malloc_option(argument);
    }
    return True;
}

void options_print_usage(void) {
    VG_(printf)
    ("    --memq-out-file=<file>    the profile; %%p and %%q{VAR} are expanded [memq.out.%%p]\n"
     "    --memq-socket=<path>      the socket for queries [in a private directory]\n"
     "    --pause-at=start|exit|error|<function>  hold the program there until .resume\n"
     "    --alloc-fn=<glob>         treat a function as part of the allocator; repeatable\n"
     "    --keep-freed=<number>     freed objects kept as rows, beside the largest [100000]\n"
     "    --save=pointers,shadow    save these tables in full [none]\n"
     "    --save-every=<seconds>    also save the profile at this interval [never]\n");
    analyses_print_usage();
}

void options_print_debug_usage(void) {
    VG_(printf)
    ("    --memq-status-fd=<fd>     where to report on the profile to `memq run`\n"
     "    --memq-tree-started=<ns>  passed on by exec: when the first process began\n"
     "    --memq-tree-out-file=<file>  likewise: its profile, for a process that lacks a %%q{VAR}\n"
     "    --memq-tree-library-path=<path>  likewise: its LD_LIBRARY_PATH, for the servers\n"
     "    --memq-tree-runtime-dir=<dir>  likewise: its MEMQ_RUNTIME_DIR\n"
     "    --memq-launcher-fd=<fd>   likewise: where to ask for a server, after setuid or chroot\n");
}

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

static void publish_allocator_patterns(struct run_settings *settings) {
    if (!allocator_patterns) return;
    settings->allocator_pattern_count = VG_(sizeXA)(allocator_patterns);
    settings->allocator_patterns = arena_allocate(settings->allocator_pattern_count * sizeof(const char *));
    for (uint32_t i = 0; i < settings->allocator_pattern_count; i++)
        settings->allocator_patterns[i] = keep(*(const HChar **)VG_(indexXA)(allocator_patterns, i));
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
    tree_library_path = server_environment_library_path();
    options_pass_on("--memq-tree-library-path", tree_library_path);
    const HChar *runtime_dir = VG_(getenv)("MEMQ_RUNTIME_DIR");
    if (runtime_dir) options_pass_on("--memq-tree-runtime-dir", runtime_dir);
    profile_pattern = file_name_anchor("--memq-out-file", profile_pattern);
    options_pass_on("--memq-out-file", profile_pattern);
    profile_pattern = file_name_resolve("--memq-out-file", profile_pattern, NULL);
    options_pass_on("--memq-tree-out-file", profile_pattern);
    if (!socket_pattern) return;
    socket_pattern = file_name_anchor("--memq-socket", socket_pattern);
    settings->socket_path = keep_path(file_name_resolve("--memq-socket", socket_pattern, NULL));
}

// The socket's path, the pause at the start and the status descriptor are the first process's alone.
static void join_tree(struct run_settings *settings) {
    settings->tree_started_ns = tree_started_ns;
    profile_pattern = file_name_resolve("--memq-out-file", profile_pattern, tree_profile_pattern);
    profile_pattern = file_name_anchor("--memq-out-file", profile_pattern);
    options.pauses_at_start = false;
    options.status_fd = -1;
}

void options_publish(void) {
    struct run_settings *settings = &RUN->settings;
    settings->saved_extras = saved_extras;
    settings->save_every_seconds = save_every_seconds;
    settings->pause_function = keep(pause_function);
    publish_allocator_patterns(settings);
    publish_debuginfo_path(settings);
    analyses_init();
    if (tree_started_ns)
        join_tree(settings);
    else
        begin_tree(settings);
    server_environment_init(tree_library_path, tree_runtime_dir);
    settings->profile_path = keep_path(profile_pattern);
}

const HChar *options_profile_pattern(void) { return profile_pattern; }

void options_publish_for_child(void) {
    struct run_settings *settings = &RUN->settings;
    settings->is_first = false;
    settings->socket_path = NULL;
    settings->profile_path = keep_path(profile_pattern);
}
