#include "memq/cli/web_program.h"

const struct command web_command = {
    .name = "web",
    .summary = "Explore a program or a profile in the browser",
    .usage = "[OPTION...] TARGET",
    .description = "Serves the browser interface on 127.0.0.1 and prints its address, until Ctrl-C.\n"
                   "Anyone on this machine who has the address can use it.",
    .options = OPTIONS(OPTION("port", "PORT", "Listen there; by default, on any free port"),
                       SOURCE_MAP_OPTION, SINCE_OPTION),
    .examples = "  memq web 4242\n"
                "  memq web memq.out.4242 --port 8000 --source-map /builds/app=$HOME/app\n",
    .min_operands = 1,
    .max_operands = 1,
    .queries = true,
    .run = web_program_run,
};
