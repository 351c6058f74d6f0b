#include "memq/client/target.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "memq/client/allocators.h"
#include "memq/client/baseline.h"
#include "memq/client/connect.h"
#include "memq/client/files.h"
#include "memq/client/memory.h"
#include "memq/client/messages.h"
#include "memq/client/older.h"
#include "memq/client/progress.h"
#include "picoql/json.h"

static pthread_mutex_t session_change = PTHREAD_MUTEX_INITIALIZER;

static bool apply_options(struct picoql_session *session, const struct target_options *options,
                          struct picoql_error *error) {
    if (!options->allocators || !*options->allocators)
        return !options->baseline || baseline_attach(session, options->baseline, error);
    if (!allocators_apply(session, options->allocators, error)) return false;
    if (!options->baseline) return true;

    char *copy = allocators_apply_to_copy(options->baseline, options->allocators, error);
    if (!copy) return false;
    bool attached = baseline_attach(session, copy, error);
    temporary_file_remove(copy);
    return attached;
}

static bool read_status(struct target *target, struct picoql_error *error) {
    json_t *status = picoql_session_command(target->session, "status", NULL, error);
    if (!status) return false;
    const char *profile = reply_text(status, "profile");
    target->profile = allocated(strdup(profile ? profile : ""));
    target->pid = json_integer_value(json_object_get(status, "pid"));
    target->duration = json_integer_value(json_object_get(status, "duration"));
    json_decref(status);
    return true;
}

// A server that was killed saved nothing, and the file at its path may be an earlier run's.
static bool is_own_profile(const struct target *target, struct picoql_session *session, bool *is_final) {
    struct picoql_param params[] = {{"pid", picoql_integer(target->pid)},
                                    {"duration", picoql_integer(target->duration)}};
    struct picoql_query query = {
        .sql = "SELECT state NOT IN ('running', 'paused') FROM process"
               " NATURAL LEFT JOIN (SELECT NULL AS duration) WHERE pid = :pid AND ifnull(instructions, "
               "duration) >= :duration",
        .params = params,
        .param_count = COUNT_OF(params),
    };
    struct picoql_result result;
    struct picoql_error ignored;
    if (!picoql_session_query(session, &query, &result, &ignored)) return false;
    bool is_own = result.row_count > 0;
    *is_final = is_own && result.values[0].integer;
    picoql_result_deinit(&result);
    return is_own;
}

// After a failed request: whether that was because the program ended, and the target is now its profile.
static bool moved_on(struct target *target, struct picoql_error *error) {
    if (error->kind != PICOQL_ERROR_GONE || !target_is_live(target) || !target->profile) return false;
    struct picoql_session *saved = connect_to_file(target->profile, error);
    bool is_final;
    if (!saved || !is_own_profile(target, saved, &is_final)) {
        picoql_fail(error, PICOQL_ERROR_GONE, "the server of pid %" PRId64 " is gone, and did not save %s",
                    target->pid, target->profile);
    } else if (apply_options(saved, &target->options, error)) {
        struct picoql_session *lost = target->session;
        pthread_mutex_lock(&session_change);
        target->session = saved;
        pthread_mutex_unlock(&session_change);
        picoql_session_close(lost);
        if (!target->options.quiet)
            say(is_final ? "recording has ended; now reading its profile, %s"
                         : "the server is gone; now reading the last snapshot that it saved, %s",
                target->profile);
        return true;
    }
    if (saved) picoql_session_close(saved);
    return false;
}

bool target_open(struct target *target, const char *name, const struct target_options *options,
                 struct picoql_error *error) {
    *target = (struct target){.session = connect_to(name, error), .options = *options};
    if (!target->session) return false;
    if (!target_is_live(target)) target->profile = allocated(strdup(name));
    if ((target->profile || read_status(target, error)) && apply_options(target->session, options, error))
        return true;
    if (moved_on(target, error)) return true;
    target_close(target);
    return false;
}

void target_close(struct target *target) {
    picoql_session_close(target->session);
    free(target->profile);
}

bool target_is_live(const struct target *target) { return picoql_session_is_live(target->session); }

void target_cancel(struct target *target) {
    pthread_mutex_lock(&session_change);
    picoql_session_cancel(target->session);
    pthread_mutex_unlock(&session_change);
}

bool target_query(struct target *target, const struct picoql_query *query, struct picoql_result *result,
                  struct picoql_error *error) {
    bool answered;
    do {
        if (!target->options.quiet) progress_begin("querying");
        answered = picoql_session_query(target->session, query, result, error);
        progress_end();
    } while (!answered && moved_on(target, error));
    if (!answered) explain_older_profile(error, target->options.baseline);
    return answered;
}

bool target_print(struct target *target, const struct picoql_query *query, FILE *out, enum picoql_mode mode,
                  struct picoql_error *error) {
    // Rows are printed as they come only if the query cannot start again, nor progress come between them.
    if (!target_is_live(target) && !isatty(fileno(out))) {
        if (picoql_print_query(out, mode, target->session, query, error)) return true;
        explain_older_profile(error, target->options.baseline);
        return false;
    }
    struct picoql_result result;
    if (!target_query(target, query, &result, error)) return false;
    bool printed = picoql_print_result(out, mode, &result, error);
    if (mode == PICOQL_MODE_BOX && result.column_count && !result.row_count && isatty(fileno(out)))
        say("no rows");
    picoql_result_deinit(&result);
    return printed;
}

static bool execute(struct target *target, const char *sql, struct picoql_error *error) {
    return picoql_session_stream(target->session, &(struct picoql_query){.sql = sql},
                                 &(struct picoql_sink){0}, error);
}

bool target_at_one_instant(struct target *target, bool (*work)(void *context, struct picoql_error *error),
                           void *context, struct picoql_error *error) {
    if (!target_is_live(target)) return work(context, error);
    if (!execute(target, "BEGIN", error)) return moved_on(target, error) && work(context, error);
    bool done = work(context, error);
    if (!target_is_live(target)) return work(context, error);
    // Whether the hold lasted is known only now. A server that has gone since can no longer say.
    struct picoql_error ending;
    if (execute(target, "COMMIT", &ending) || ending.kind == PICOQL_ERROR_GONE || !done) return done;
    *error = ending;
    return false;
}

// Takes over `arguments`.
json_t *target_command(struct target *target, const char *name, json_t *arguments,
                       struct picoql_error *error) {
    json_t *reply = NULL;
    if (target_is_live(target)) {
        if (!target->options.quiet) progress_begin(name);
        reply = picoql_session_command(target->session, name, arguments, error);
        progress_end();
        if (!reply) moved_on(target, error);
    }
    json_decref(arguments);
    if (target_is_live(target)) return reply;
    json_decref(reply);
    picoql_fail(error, PICOQL_ERROR_FAILED, "cannot %s %s: it is a profile, not a running program", name,
                target->profile);
    return NULL;
}

static bool call(struct target *target, const char *name, json_t *arguments, struct picoql_error *error) {
    json_t *reply = target_command(target, name, arguments, error);
    bool has_succeeded = reply;
    json_decref(reply);
    return has_succeeded;
}

bool target_pause(struct target *target, bool keep, struct picoql_error *error) {
    return call(target, "pause", json_pack("{sb}", "keep", keep), error);
}

bool target_resume(struct target *target, struct picoql_error *error) {
    return call(target, "resume", NULL, error);
}

bool target_collect(struct target *target, bool is_on, struct picoql_error *error) {
    return call(target, "collect", json_pack("{sb}", "on", is_on), error);
}

// It may have given up root since the target was opened.
static bool is_another_users(struct target *target) {
    struct picoql_error ignored;
    json_t *status =
        target_is_live(target) ? picoql_session_command(target->session, "status", NULL, &ignored) : NULL;
    json_t *uid = json_object_get(status, "uid");
    bool is_other = uid && json_integer_value(uid) != geteuid();
    json_decref(status);
    return is_other;
}

static json_t *fetch_piece(struct target *target, json_int_t offset, struct picoql_error *error) {
    json_t *arguments = json_pack("{sI}", "offset", offset);
    json_t *piece = picoql_session_command(target->session, "fetch", arguments, error);
    json_decref(arguments);
    return piece;
}

// Returns the snapshot's size, or 0.
static json_int_t fetch_into(struct target *target, FILE *stream, struct picoql_error *error) {
    json_int_t done = 0, size;
    do {
        json_t *piece = fetch_piece(target, done, error);
        if (!piece) return 0;
        struct picoql_value bytes;
        bool has_bytes = picoql_value_from_json(json_object_get(piece, "bytes"), &bytes) &&
                         bytes.type == PICOQL_BLOB && bytes.size;
        if (has_bytes) fwrite(bytes.bytes, 1, bytes.size, stream);
        size = json_integer_value(json_object_get(piece, "size"));
        json_decref(piece);
        if (!has_bytes)
            return picoql_fail(error, PICOQL_ERROR_PROTOCOL, "the server sent only part of a snapshot");
        done += bytes.size;
    } while (done < size && !ferror(stream));
    return size;
}

// Such a server cannot write where this user can. Asking past the end tells it that the snapshot is safe.
static bool fetch_snapshot(struct target *target, const char *path, bool is_temporary,
                           struct picoql_error *error) {
    struct output_file file;
    if (!output_profile_open(&file, path, error)) return false;
    if (!target->options.quiet) progress_begin("save");
    json_int_t size = fetch_into(target, file.stream, error);
    progress_end();
    if (!output_file_finish(&file, size, error)) {
        moved_on(target, error);
        return false;
    }
    if (!is_temporary) json_decref(fetch_piece(target, size, &(struct picoql_error){0}));
    return true;
}

static bool ask_to_save(struct target *target, const char *path, bool is_temporary,
                        struct picoql_error *error) {
    char *absolute = absolute_path(path);
    json_t *text = picoql_value_to_json(picoql_text(absolute));
    bool saved = call(target, "save", json_pack("{so sb}", "path", text, "temporary", is_temporary), error);
    free(absolute);
    return saved;
}

static bool save(struct target *target, const char *path, bool is_temporary, struct picoql_error *error) {
    bool saved = is_another_users(target) ? fetch_snapshot(target, path, is_temporary, error)
                                          : ask_to_save(target, path, is_temporary, error);
    return saved || (!target_is_live(target) && copy_profile(target->profile, path, error));
}

bool target_save(struct target *target, const char *path, struct picoql_error *error) {
    return save(target, path, false, error);
}

bool target_save_temporary(struct target *target, const char *path, struct picoql_error *error) {
    return save(target, path, true, error);
}
