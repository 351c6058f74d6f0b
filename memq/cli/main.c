#include <locale.h>
#include <stdlib.h>

#include "memq/cli/command.h"
#include "memq/cli/tool_dir.h"
#include "memq/client/memory.h"
#include "memq/client/messages.h"
#include "memq_config.h"

static const struct command *const commands[] = {
    &run_command,    &ps_command,    &top_command,    &shell_command, &sql_command,
    &script_command, &save_command,  &report_command, &check_command, &export_command,
    &diff_command,   &merge_command, &watch_command,  &web_command,
};

static void print_help(FILE *out) {
    fputs("Usage: memq COMMAND [ARGUMENT...]\n\n"
          "Profiles a program's memory, and answers SQL about it while it runs or "
          "afterwards.\n\n"
          "Commands:\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-12s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\nOptions:\n"
          "  --tool-dir  Print the directory to give Valgrind as VALGRIND_LIB\n"
          "  --version   Print the version\n\n"
          "Start with `memq run -- ./app`, and `memq shell` in another terminal.\n"
          "`memq COMMAND --help` has each command's options and examples.\n",
          out);
}

static int print_tool_dir(void) {
    struct picoql_error error;
    char *directory = tool_dir_find(&error);
    if (!directory) return say_error(&error);
    puts(directory);
    free(directory);
    return STATUS_OK;
}

static const struct command *find_command(const char *name) {
    for (size_t i = 0; name && i < COUNT_OF(commands); i++)
        if (strcmp(commands[i]->name, name) == 0) return commands[i];
    return NULL;
}

static int dispatch(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return STATUS_USAGE;
    }
    const char *word = argv[1];
    const struct command *command = find_command(word);
    if (command) return command_main(command, argc - 1, argv + 1);
    if (strcmp(word, "--tool-dir") == 0) return print_tool_dir();
    if (strcmp(word, "--version") == 0) {
        puts(PACKAGE_STRING);
        return STATUS_OK;
    }
    if (strcmp(word, "--help") != 0 && strcmp(word, "-h") != 0 && strcmp(word, "help") != 0) {
        say("unknown %s '%s'; see `memq --help`", *word == '-' ? "option" : "command", word);
        return STATUS_USAGE;
    }
    if ((command = find_command(argv[2])))
        command_print_help(command);
    else
        print_help(stdout);
    return STATUS_OK;
}

int main(int argc, char **argv) {
    setlocale(LC_CTYPE, "");
    int status = dispatch(argc, argv);
    if (status != STATUS_OK || (fflush(stdout) == 0 && !ferror(stdout))) return status;
    struct picoql_error error;
    fail_on_file(&error, "write", "the output");
    return say_error(&error);
}
