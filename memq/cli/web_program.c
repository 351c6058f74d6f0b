#include "memq/cli/web_program.h"

#include <stdlib.h>
#include <unistd.h>

#include "memq/cli/tool_dir.h"
#include "memq/client/memory.h"
#include "memq/client/messages.h"
#include "memq_config.h"

int web_program_run(const struct invocation *invocation) {
    if (*MEMQ_WEB_ABSENT) {
        say("this memq was built without the web interface: %s", MEMQ_WEB_ABSENT);
        return STATUS_ERROR;
    }
    struct picoql_error error;
    char *directory = tool_dir_find(&error);
    if (!directory) return say_error(&error);
    size_t count = 0;
    while (invocation->arguments[count]) count++;
    char **arguments = new_array(count + 2, sizeof *arguments);
    arguments[0] = new_text("%s/memq-web", directory);
    memcpy(arguments + 1, invocation->arguments, count * sizeof *arguments);
    execv(arguments[0], arguments);
    fail_on_file(&error, "run", arguments[0]);
    free(arguments[0]);
    free(arguments);
    free(directory);
    return say_error(&error);
}
