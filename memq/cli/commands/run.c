#include <signal.h>
#include <stdlib.h>

#include "memq/cli/command.h"
#include "memq/cli/launch.h"
#include "memq/cli/native_launch.h"
#include "memq/cli/report/report.h"
#include "memq/cli/tool_dir.h"
#include "memq/client/memory.h"
#include "memq/options/recorder.h"

struct run_options {
    bool help, quiet, verbose, is_native;
    const char *other_tool, *without_value;
    char **program;    // among the arguments
    char **arguments;  // For the recorder, after a first "-q"; each from malloc.
};

static bool is_either(const char *word, const char *short_form, const char *long_form) {
    return strcmp(word, short_form) == 0 || strcmp(word, long_form) == 0;
}

// The recorder's option that the word names, if it is not yet written as --NAME=VALUE.
static const struct option_spec *needs_rewriting(const char *word) {
    for (const struct named_option_group *each = recorder_option_groups; each->group; each++)
        FOR_EACH_OPTION (option, each->group->options)
            if (word[1] == '-' ? strcmp(word + 2, option->name) == 0 : word[1] && word[1] == option->letter)
                return option;
    return NULL;
}

// Moves on to the value, if that is a word of its own.
static char *as_one_word(char *const **words, struct run_options *options) {
    const char *word = **words, *next = (*words)[1];
    const struct option_spec *option = needs_rewriting(word);
    if (!option) return new_text("%s", word);
    if (word[1] != '-' && word[2]) return new_text("--%s=%s", option->name, word + 2);
    if (next && strcmp(next, "--") != 0) return new_text("--%s=%s", option->name, *++*words);
    options->without_value = word;
    return new_text("%s", word);
}

// Valgrind's options are one word each, and end at "--" or at the program.
static struct run_options scan_options(char *const *words, size_t count) {
    struct run_options options = {.arguments = new_array(count + 2, sizeof *options.arguments)};
    char **argument = options.arguments;
    *argument++ = new_text("-q");
    for (; *words && **words == '-' && strcmp(*words, "--") != 0; words++) {
        options.help |= is_either(*words, "-h", "--help");
        options.is_native |= strcmp(*words, "--native") == 0;
        options.quiet |= is_either(*words, "-q", "--quiet");
        options.verbose |= is_either(*words, "-v", "--verbose");
        if (strncmp(*words, "--tool=", 7) == 0 && strcmp(*words, "--tool=memq") != 0)
            options.other_tool = *words;
        *argument++ = as_one_word(&words, &options);
    }
    options.program = argument + (*words && strcmp(*words, "--") == 0);
    while (*words) *argument++ = new_text("%s", *words++);
    return options;
}

static int conclude(const struct launch_outcome *outcome, bool quiet) {
    // The program's status must come through, though nobody reads standard error any more.
    signal(SIGPIPE, SIG_IGN);
    if (outcome->signal && !quiet)
        say("the program died of signal %d (%s)", outcome->signal, strsignal(outcome->signal));
    if (outcome->profile) {
        if (!quiet && strcmp(outcome->profile, "/dev/null") != 0) report_say_closing(outcome->profile);
        return outcome->status;
    }
    if (outcome->server_pid && !outcome->explained)
        say("the server ended without saving a profile; the program's exit status was %d", outcome->status);
    return STATUS_RUN_FAILED;
}

static int profile_program(const struct run_options *options) {
    struct picoql_error error;
    struct launch_outcome outcome = {0};
    char *tool_dir = tool_dir_find(&error);
    bool launched = tool_dir &&
                    (!options->is_native || native_launch_check(tool_dir, *options->program, &error)) &&
                    launch(tool_dir, options->arguments + options->verbose,
                           options->is_native ? options->program : NULL, &outcome, &error);
    if (!launched) say_error(&error);
    int status = conclude(&outcome, options->quiet);
    free(outcome.profile);
    free(tool_dir);
    return status;
}

static int run_with_options(const struct run_options *options) {
    if (options->help) {
        command_print_help(&run_command);
        return STATUS_OK;
    }
    if (options->other_tool)
        return usage_error(&run_command, "%s is another tool than memq", options->other_tool);
    if (options->without_value) return usage_error(&run_command, "%s needs a value", options->without_value);
    if (!*options->program) return usage_error(&run_command, "name the program to run");
    return profile_program(options);
}

static int run(const struct invocation *invocation) {
    struct run_options options = scan_options(invocation->operands, invocation->operand_count);
    int status = run_with_options(&options);
    for (char **argument = options.arguments; *argument; argument++) free(*argument);
    free(options.arguments);
    return status;
}

static void print_recorder_options(void) {
    for (const struct named_option_group *each = recorder_option_groups; each->group; each++) {
        if (each->analysis) printf("\n--collect=%s: %s\n", each->analysis, each->group->summary);
        print_options(each->group->options);
    }
}

const struct command run_command = {
    .name = "run",
    .summary = "Profile a program, then summarise it",
    .usage = "[OPTION...] -- PROGRAM [ARGUMENT...]",
    .description =
        "Runs a program under `valgrind --tool=memq`. It can be queried while it runs, and leaves a "
        "profile.\n"
        "The exit status is the program's, or 125 when it could not start or its profile was lost.\n"
        "Valgrind's own options, such as --trace-children=yes and --num-callers=N, are passed on.",
    .options = OPTIONS(OPTION("native", NULL,
                              "Record without Valgrind: at nearly full speed and on the program's own "
                              "allocator, but with no reads or writes"),
                       OPTION("quiet", NULL, "Print no summary", .letter = 'q'),
                       OPTION("verbose", NULL, "Show Valgrind's messages", .letter = 'v')),
    .print_more_options = print_recorder_options,
    .examples = "  memq run -o bzip2.memq -- bzip2 -9 -k big.txt\n"
                "  memq run --pause-at=exit --alloc-fn='xmalloc' -- ./app input\n",
    .parses_itself = true,
    .run = run,
};
