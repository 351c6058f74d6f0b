#include "memq/cli/command.h"
#include "memq/client/messages.h"

static int run(const struct invocation *invocation) {
    struct target target;
    struct picoql_error error;
    if (!target_open(&target, invocation->operands[0], &invocation->target, &error)) return say_error(&error);
    int status = target_save(&target, invocation->operands[1], &error) ? STATUS_OK : say_error(&error);
    target_close(&target);
    return status;
}

const struct command save_command = {
    .name = "save",
    .summary = "Save a snapshot of a running analysis",
    .usage = "[OPTION...] TARGET FILE",
    .description =
        "Saves one instant of a running program as a profile; the program then goes on. A profile is copied.",
    .options = OPTIONS(SINCE_OPTION),
    .examples = "  memq save 4242 before.memq\n"
                "  memq save --since=before.memq 4242 request.memq\n",
    .min_operands = 2,
    .max_operands = 2,
    .run = run,
};
