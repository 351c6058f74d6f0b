// A command is declared once; its parsing and its --help follow from the declaration.
#pragma once

#include "memq/client/target.h"
#include "memq/options/option.h"
#include "picoql/print.h"

#define ALLOC_FN_OPTION                                                                                      \
    OPTION("alloc-fn", "GLOB", "Treat matching functions as part of the allocator", .repeats = true)

// The command's first operand then stands for the profile of that period.
#define SINCE_OPTION OPTION("since", "FILE", "Cover only the time since that snapshot of the same run")

struct invocation {
    const struct command *command;
    char **arguments;  // All of them, from the command's name. Ends with NULL.
    char **operands;   // Ends with NULL.
    int operand_count;
    enum picoql_mode mode;
    struct target_options target;
    struct given_option *given;
    size_t given_count;
};

struct command {
    const char *name;
    const char *summary;
    const char *usage;  // What follows the name.
    const char *description;
    const char *examples;
    const struct option_spec *options;  // Optional.
    void (*print_more_options)(void);   // Optional.
    int min_operands, max_operands;
    bool prints_rows;    // Takes a FORMAT.
    bool queries;        // Takes --baseline and --alloc-fn.
    bool parses_itself;  // Every argument is an operand.
    int (*run)(const struct invocation *invocation);
};

// Parses the arguments that follow `argv[0]`, and runs the command. Returns an exit status.
int command_main(const struct command *command, int argc, char **argv);

void command_print_help(const struct command *command);

// For --help.
void print_options(const struct option_spec *options);

// Says what is wrong and how the command is used, and returns STATUS_USAGE.
__attribute__((format(printf, 2, 3))) int usage_error(const struct command *command, const char *format, ...);

// The option's last value; "" for a flag; its default, or NULL, when it was not given.
const char *option_value(const struct invocation *invocation, const char *name);

bool option_is_given(const struct invocation *invocation, const char *name);

// All of its values, ending with NULL. The caller frees the array.
const char **option_values(const struct invocation *invocation, const char *name);

// Reads the option's value, if it has one, into `*count`. False if that is no whole number.
bool option_count(const struct invocation *invocation, const char *name, size_t *count);

extern const struct command check_command, diff_command, export_command, merge_command, ps_command,
    report_command, run_command, save_command, script_command, shell_command, sql_command, top_command,
    watch_command, web_command;
