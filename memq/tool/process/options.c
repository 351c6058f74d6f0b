#include "memq/tool/process/options.h"

#include "memq/process/host.h"
#include "memq/process/settings.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/run/run.h"
#include "memq/tool/analysis/hooks.h"
#include "memq/tool/pools/pool_calls.h"
#include "memq/tool/valgrind/kernel.h"

struct options options;

static const HChar *pause_function;

static void set_pause(const HChar *where) {
    if (VG_STREQ(where, "start"))
        options.pauses_at_start = true;
    else if (VG_STREQ(where, "exit"))
        options.pauses_at_exit = true;
    else if (VG_STREQ(where, "traced-write"))
        options.pauses_at_traced_write = true;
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
    if (VG_STREQ(option->name, "sample")) VG_(fmsg_bad_option)(argument, "It needs `memq run --native`.\n");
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

// The option is Valgrind's own, and the last one counts.
static const HChar *debuginfo_path(void) {
    static const HChar option[] = "--extra-debuginfo-path=";
    const HChar *path = "";
    for (Word i = 0; i < VG_(sizeXA)(VG_(args_for_valgrind)); i++) {
        const HChar *argument = *(const HChar **)VG_(indexXA)(VG_(args_for_valgrind), i);
        if (VG_STREQN(sizeof option - 1, argument, option)) path = argument + sizeof option - 1;
    }
    return path;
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
    RUN->settings.pause_function = settings_keep(pause_function);
    settings_publish(debuginfo_path());
    RUN->settings.toggle_patterns = settings_keep_all("toggle-collect", &RUN->settings.toggle_pattern_count);
    pool_calls_init();
    analyses_init();
    refuse_idle_options();
    if (options.pauses_at_traced_write && !recorder_option("trace-writes").is_given)
        host_refuse("--pause-at=traced-write needs --trace-writes");
    options.pauses_at_start &= RUN->settings.is_first;
}
