#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "memq/cli/command.h"
#include "memq/cli/interval.h"
#include "memq/client/files.h"
#include "memq/client/memory.h"
#include "memq/client/messages.h"

struct watch {
    struct target target;
    char *query;
    const char *save;
    bool pause;
    bool is_true, query_failed;
};

static bool is_query(const char *sql) {
    static const char *const openers[] = {"SELECT", "WITH", "VALUES"};
    const char *start;
    size_t length;
    if (!picoql_next_statement(&sql, &start, &length)) return false;
    for (size_t i = 0; i < COUNT_OF(openers); i++) {
        length = strlen(openers[i]);
        if (strncasecmp(start, openers[i], length) == 0 && !isalnum((unsigned char)start[length]))
            return true;
    }
    return false;
}

static bool has_true_row(const struct picoql_result *result) {
    for (size_t row = 0; row < result->row_count; row++) {
        struct picoql_value first = *picoql_result_row(result, row);
        bool is_zero =
            first.type == PICOQL_REAL ? first.real == 0 : first.type == PICOQL_INTEGER && !first.integer;
        if (first.type != PICOQL_NULL && !is_zero) return true;
    }
    return false;
}

static bool check_and_act(void *context, struct picoql_error *error) {
    struct watch *watch = context;
    struct picoql_result result;
    watch->query_failed =
        !target_query(&watch->target, &(struct picoql_query){.sql = watch->query}, &result, error);
    if (watch->query_failed) return false;
    watch->is_true = has_true_row(&result);
    picoql_result_deinit(&result);
    if (!watch->is_true) return true;
    return (!watch->save || target_save(&watch->target, watch->save, error)) &&
           (!watch->pause || target_pause(&watch->target, true, error));
}

static int keep_watch(struct watch *watch, double seconds) {
    struct picoql_error error;
    for (;; interval_sleep(seconds)) {
        if (!target_at_one_instant(&watch->target, check_and_act, watch, &error))
            return watch->query_failed
                       ? say_sql_error(&(struct source){.text = watch->query}, watch->query, &error)
                       : say_error(&error);
        if (watch->is_true || !target_is_live(&watch->target)) break;
    }
    if (!watch->is_true) {
        say("the condition was never seen to be true");
        return STATUS_CHECK_FAILED;
    }
    if (watch->save) say("the condition is true; saved %s", watch->save);
    if (watch->pause)
        say("the condition is true; paused until `.resume` in `memq shell %" PRId64 "`", watch->target.pid);
    return STATUS_OK;
}

// The moment may come only once, and after hours.
static bool can_write(const char *path, struct picoql_error *error) {
    struct output_file trial;
    if (!output_profile_open(&trial, path, error)) return false;
    output_file_discard(&trial);
    return true;
}

static int run(const struct invocation *invocation) {
    struct watch watch = {.save = option_value(invocation, "save"),
                          .pause = option_value(invocation, "pause")};
    const char *condition = option_value(invocation, "when"), *every = option_value(invocation, "every");
    double seconds;
    struct picoql_error error;
    if (!condition) return usage_error(&watch_command, "give the condition with --when");
    if (!watch.save && !watch.pause) return usage_error(&watch_command, "say what to do: --save or --pause");
    if (!interval_parse(every, &seconds, &error)) return usage_error(&watch_command, "%s", error.message);
    if ((watch.save && !can_write(watch.save, &error)) ||
        !target_open(&watch.target, invocation->operands[0], &invocation->target, &error))
        return say_error(&error);

    watch.query = new_text(is_query(condition) ? "%s" : "SELECT 1 FROM process WHERE\n%s", condition);
    int status = keep_watch(&watch, seconds);
    free(watch.query);
    target_close(&watch.target);
    return status;
}

const struct command watch_command = {
    .name = "watch",
    .summary = "Save or pause when a condition turns true",
    .usage = "[OPTION...] TARGET --when SQL (--save FILE | --pause)",
    .description =
        "Checks a condition until it is true, and acts at that same instant. The condition is an expression\n"
        "on the columns of `process`, or a query: true when a row's first value is neither 0 nor NULL.\n"
        "The exit status is 1 if the program ends and the condition is still false.",
    .options = OPTIONS(OPTION("when", "SQL", "The condition"), OPTION("save", "FILE", "Save a snapshot"),
                       OPTION("pause", NULL, "Pause the program, until `.resume` in a shell"),
                       OPTION("every", "SECONDS", "The time between checks", .default_value = "0.25")),
    .examples = "  memq watch 4242 --when 'live_bytes + mapped_bytes > 500e6' --save big.memq\n"
                "  memq watch 4242 --when 'SELECT 1 FROM sites WHERE live_objects > 100000' --pause\n",
    .min_operands = 1,
    .max_operands = 1,
    .queries = true,
    .run = run,
};
