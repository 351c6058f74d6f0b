#include "memq/cli/command.h"

#include <getopt.h>
#include <stdarg.h>
#include <stdlib.h>

#include "memq/cli/merge/period.h"
#include "memq/client/files.h"
#include "memq/client/memory.h"
#include "memq/client/messages.h"

struct given_option {
    const char *name;
    const char *value;
};

// getopt_long() returns an option's letter, or this plus its position.
enum { MAX_OPTIONS = 32, FIRST_LONG_OPTION = 256 };

struct option_table {
    struct option options[MAX_OPTIONS + 1];
    char letters[2 * MAX_OPTIONS + 2];
    int count;
};

static const struct option_spec format_options[] = {
    OPTION_WORD("format", "box, csv, json, markdown, line, list", "The same as FORMAT"), {0}};

static const struct option_spec query_options[] = {
    OPTION("baseline", "FILE", "Add that profile as the schema `baseline`"), ALLOC_FN_OPTION, {0}};

void print_options(const struct option_spec *options) {
    struct option_text buffer;
    FOR_EACH_OPTION (option, options) {
        char margin[] = {' ', ' ', option->letter ? '-' : '\0', option->letter, ',', ' ', '\0'};
        if (!option->is_internal) fputs(option_help(option, margin, &buffer), stdout);
    }
}

void command_print_help(const struct command *command) {
    printf("Usage: memq %s %s\n\n%s\n", command->name, command->usage, command->description);
    if (strstr(command->usage, "TARGET")) puts("TARGET is a running program's pid or socket, or a profile.");
    if (command->prints_rows)
        puts("FORMAT is --box (the default), --csv, --json, --markdown, --line or --list.");
    if (command->options || command->queries || command->prints_rows) puts("\nOptions:");
    print_options(command->options);
    if (command->queries) print_options(query_options);
    if (command->prints_rows) print_options(format_options);
    if (command->print_more_options) command->print_more_options();
    printf("\nExamples:\n%s", command->examples);
}

int usage_error(const struct command *command, const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    say("%s\nUsage: memq %s %s\nSee `memq %s --help`.", message, command->name, command->usage,
        command->name);
    return STATUS_USAGE;
}

const char *option_value(const struct invocation *invocation, const char *name) {
    for (size_t i = invocation->given_count; i-- > 0;)
        if (strcmp(invocation->given[i].name, name) == 0) return invocation->given[i].value;
    FOR_EACH_OPTION (option, invocation->command->options)
        if (strcmp(option->name, name) == 0) return option->default_value;
    return NULL;
}

bool option_is_given(const struct invocation *invocation, const char *name) {
    for (size_t i = 0; i < invocation->given_count; i++)
        if (strcmp(invocation->given[i].name, name) == 0) return true;
    return false;
}

const char **option_values(const struct invocation *invocation, const char *name) {
    const char **values = new_array(invocation->given_count + 1, sizeof *values);
    for (size_t i = 0, count = 0; i < invocation->given_count; i++)
        if (strcmp(invocation->given[i].name, name) == 0) values[count++] = invocation->given[i].value;
    return values;
}

bool option_count(const struct invocation *invocation, const char *name, size_t *count) {
    const char *value = option_value(invocation, name);
    if (value) *count = strtoull(value, NULL, 10);
    return !value || (*value && !value[strspn(value, "0123456789")]);
}

static void add_option(struct option_table *table, const struct option_spec *option) {
    int code = option->letter ? option->letter : FIRST_LONG_OPTION + table->count;
    int takes = option->value ? required_argument : no_argument;
    table->options[table->count++] = (struct option){option->name, takes, NULL, code};
    if (!option->letter) return;
    char *end = strchr(table->letters, '\0');
    end[0] = option->letter;
    end[1] = option->value ? ':' : '\0';
}

static void list_options(const struct command *command, struct option_table *table) {
    *table = (struct option_table){.letters = ":"};
    add_option(table, &(struct option_spec){.name = "help", .letter = 'h'});
    FOR_EACH_OPTION (option, command->options) add_option(table, option);
    FOR_EACH_OPTION (option, command->queries ? query_options : NULL) add_option(table, option);
    if (!command->prints_rows) return;
    add_option(table, format_options);
    for (enum picoql_mode mode = 0; mode < PICOQL_MODE_COUNT; mode++)
        add_option(table, &(struct option_spec){.name = picoql_mode_name(mode)});
}

// getopt_long() takes abbreviations, which any new option could make ambiguous in somebody's script.
static bool is_abbreviation(const char *argument, const struct option *option) {
    return strcspn(argument + strlen("--"), "=") < strlen(option->name);
}

static int parse_options(int argc, char **argv, struct invocation *invocation) {
    const struct command *command = invocation->command;
    struct option_table table;
    list_options(command, &table);
    for (int code, long_index = -1;
         (code = getopt_long(argc, argv, table.letters, table.options, &long_index)) != -1; long_index = -1) {
        if (code == ':') return usage_error(command, "%s needs a value", argv[optind - 1]);
        if (code == '?' && optopt > 0 && optopt < FIRST_LONG_OPTION)
            return usage_error(command, "unknown option -%c", optopt);
        if (code == '?') return usage_error(command, "unknown option %s", argv[optind - 1]);
        const struct option *option = table.options;
        while (option->val != code) option++;
        const char *argument = argv[optind - 1 - (optarg == argv[optind - 1])];
        if (long_index >= 0 && is_abbreviation(argument, option))
            return usage_error(command, "unknown option %s; did you mean --%s?", argument, option->name);
        invocation->given[invocation->given_count++] =
            (struct given_option){option->name, optarg ? optarg : ""};
        bool names_mode = command->prints_rows && strcmp(option->name, "format") == 0;
        if (!picoql_mode_parse(names_mode ? optarg : option->name, &invocation->mode) && names_mode)
            return usage_error(command, "unknown format '%s'", optarg);
    }
    invocation->operands = argv + optind;
    invocation->operand_count = argc - optind;
    return STATUS_OK;
}

static bool is_output(const struct invocation *invocation, const char *path) {
    const char *output = option_value(invocation, "output"), *junit = option_value(invocation, "junit");
    return (output && is_same_file(output, path)) || (junit && is_same_file(junit, path));
}

// A profile can take hours to make.
static const char *overwritten_input(const struct invocation *invocation) {
    static const char *const input_options[] = {"baseline", "since", "section", "from"};
    for (char **operand = invocation->operands; *operand; operand++)
        if (is_output(invocation, *operand)) return *operand;
    for (const struct given_option *each = invocation->given;
         each < invocation->given + invocation->given_count; each++)
        for (size_t i = 0; i < COUNT_OF(input_options); i++)
            if (strcmp(each->name, input_options[i]) == 0 && is_output(invocation, each->value))
                return each->value;
    return NULL;
}

// These two become memq-web, which has copies of their declarations, and reads the arguments again.
static bool is_handed_over(const struct invocation *invocation) {
    return invocation->command == &web_command || (invocation->command == &report_command &&
                                                   strcmp(option_value(invocation, "format"), "html") == 0);
}

// An export compares nothing, so its baseline can only be where it starts.
static int run_on_period(struct invocation *invocation) {
    const struct command *command = invocation->command;
    const char *start = option_value(invocation, "since");
    if (!command->queries && invocation->target.baseline) {
        if (start) return usage_error(command, "give either --baseline or --since");
        start = invocation->target.baseline;
        invocation->target.baseline = NULL;
    }
    if (!start || is_handed_over(invocation)) return command->run(invocation);
    if (!invocation->operand_count) return usage_error(command, "--since needs a TARGET");
    struct picoql_error error;
    char *name = invocation->operands[0], *period = period_make_of(name, start, &error);
    if (!period) return say_error(&error);
    invocation->operands[0] = period;
    int status = command->run(invocation);
    invocation->operands[0] = name;
    temporary_file_remove(period);
    return status;
}

static int run_parsed(struct invocation *invocation) {
    const struct command *command = invocation->command;
    if (option_value(invocation, "help")) {
        command_print_help(command);
        return STATUS_OK;
    }
    if (invocation->operand_count < command->min_operands) return usage_error(command, "too few arguments");
    if (invocation->operand_count > command->max_operands)
        return usage_error(command, "unexpected argument '%s'", invocation->operands[command->max_operands]);
    FOR_EACH_OPTION (option, command->options) {
        const char *word = option->kind == OPTION_IS_WORD ? option_value(invocation, option->name) : NULL;
        if (word && option_parse(option, word, &(int64_t){0}, &(struct option_text){0}))
            return usage_error(command, "unknown %s '%s'; there are %s", option->name, word, option->value);
    }
    const char *lost = overwritten_input(invocation);
    if (lost) return usage_error(command, "%s is both an input and the output", lost);

    const char **allocators = option_values(invocation, "alloc-fn");
    invocation->target =
        (struct target_options){.baseline = option_value(invocation, "baseline"), .allocators = allocators};
    int status = run_on_period(invocation);
    free(allocators);
    return status;
}

int command_main(const struct command *command, int argc, char **argv) {
    struct invocation invocation = {
        .command = command, .arguments = argv, .operands = argv + 1, .operand_count = argc - 1};
    if (command->parses_itself) return command->run(&invocation);

    // Letters can share an argument, so that there may be more options than arguments.
    size_t most_options = 0;
    for (int i = 0; i < argc; i++) most_options += strlen(argv[i]);
    invocation.given = new_array(most_options, sizeof *invocation.given);
    int status = parse_options(argc, argv, &invocation);
    if (status == STATUS_OK) status = run_parsed(&invocation);
    free(invocation.given);
    return status;
}
