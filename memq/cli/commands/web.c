#include <stdlib.h>
#include <unistd.h>

#include "memq/cli/command.h"
#include "memq/cli/memory.h"
#include "memq/cli/messages.h"
#include "memq/cli/tool_dir.h"
#include "memq_config.h"

// The server is a program of its own, since loading libmicrohttpd and GnuTLS would slow every command's
// start.
static int run(const struct invocation *invocation) {
#ifdef MEMQ_WEB_ABSENT
    (void)invocation;
    say("%s", MEMQ_WEB_ABSENT);
    return STATUS_ERROR;
#else
    struct picoql_error error;
    char *directory = tool_dir_find(&error);
    if (!directory) return say_error(&error);
    char *server = new_text("%s/memq-web", directory);
    invocation->arguments[0] = server;
    execv(server, invocation->arguments);
    fail_on_file(&error, "run", server);
    free(server);
    free(directory);
    return say_error(&error);
#endif
}

const struct command web_command = {
    .name = "web",
    .summary = "Explore a program or a profile in the browser",
    .usage = "[OPTION...] TARGET",
    .description = "Serves the browser interface on 127.0.0.1 and prints its address, until Ctrl-C.\n"
                   "Anyone on this machine who has the address can use it.",
    .options =
        (const struct command_option[]){
            {"port", "PORT", "Listen there; by default, on any free port", 0},
            {"source-map", "OLD=NEW", "Look in the folder NEW for source that was in OLD; repeatable", 0},
            {0},
        },
    .examples = "  memq web 4242\n"
                "  memq web memq.out.4242 --port 8000 --source-map /builds/app=$HOME/app\n",
    .min_operands = 1,
    .max_operands = 1,
    .queries = true,
    .run = run,
};
