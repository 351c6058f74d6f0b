// memq-web: what `memq web` and `memq report --format=html` become, with the same arguments.
#include <stdlib.h>

#include "memq/client/messages.h"
#include "memq/web/html_report.h"
#include "memq/web/serve.h"
#include "memq/web/sources.h"

static int run(const struct invocation *invocation) {
    const char **source_map = option_values(invocation, "source-map");
    struct picoql_error error;
    int status;
    if (!source_map_check(source_map, &error))
        status = usage_error(invocation->command, "%s", error.message);
    else if (strcmp(invocation->command->name, report_command.name) == 0)
        status = html_report_run(invocation, source_map);
    else
        status = serve_run(invocation, source_map);
    free(source_map);
    return status;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        say("this program is run by `memq web` and `memq report`");
        return STATUS_USAGE;
    }
    struct command command = strcmp(argv[1], report_command.name) == 0 ? report_command : web_command;
    command.run = run;
    return command_main(&command, argc - 1, argv + 1);
}
