#include <limits.h>
#include <unistd.h>

#include "memq/cli/command.h"
#include "memq/cli/statements.h"

static int bind_and_print(const struct invocation *invocation, struct script *script) {
    struct picoql_error error;
    if (!script_bind(script, invocation->operands + 2, &error))
        return usage_error(&script_command, "%s", error.message);
    struct target target;
    if (!target_open(&target, invocation->operands[0], &invocation->target, &error)) return say_error(&error);
    int status =
        print_script(&(struct printer){.target = &target, .out = stdout, .mode = invocation->mode}, script);
    target_close(&target);
    return status;
}

static int run(const struct invocation *invocation) {
    struct picoql_error error;
    const char *shown = option_value(invocation, "show");
    if (!invocation->operand_count && option_value(invocation, "list"))
        return script_print_list(stdout, &error) ? STATUS_OK : say_error(&error);
    if (!shown && invocation->operand_count < 2)
        return usage_error(&script_command, "name a target and a script");

    if (!shown && !sql_file_find(sql_scripts_files, invocation->operands[1]) &&
        sql_file_find(sql_scripts_files, invocation->operands[0]) &&
        access(invocation->operands[0], F_OK) != 0)
        return usage_error(&script_command, "the target comes first, and then the script");

    struct script script;
    if (!script_load(&script, sql_scripts_files, shown ? shown : invocation->operands[1], &error))
        return say_error(&error);
    int status = STATUS_OK;
    if (shown)
        fputs(script.source.text, stdout);
    else
        status = bind_and_print(invocation, &script);
    script_deinit(&script);
    return status;
}

const struct command script_command = {
    .name = "script",
    .summary = "Run a canned query, or a file of SQL, with parameters",
    .usage = "[FORMAT] [OPTION...] TARGET NAME [PARAMETER=VALUE...]",
    .description =
        "Runs the canned script NAME, or else the file NAME. `memq script --list` lists the canned ones.",
    .options = OPTIONS(OPTION("show", "NAME", "Print a script, with its parameters' meanings"), SINCE_OPTION),
    .examples = "  memq script 4242 top_allocators limit=5\n"
                "  memq script memq.out.4242 holders site=17\n"
                "  memq script --json 4242 ./mine.sql function='parse_*'\n",
    .max_operands = INT_MAX,
    .prints_rows = true,
    .queries = true,
    .run = run,
};
