// One table as `memq sql --csv` prints it, or a folder with a file for each.
#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "memq/cli/export/export.h"
#include "memq/client/files.h"
#include "memq/client/memory.h"
#include "memq/client/messages.h"

static const int FATAL_SIGNALS[] = {SIGHUP, SIGINT, SIGTERM};
static volatile sig_atomic_t caught_signal;
static struct target *volatile being_read;

static bool print_table(struct target *target, const char *table, FILE *out, struct picoql_error *error) {
    char *sql = allocated(sqlite3_mprintf("SELECT * FROM \"%w\"", table));
    bool printed = target_print(target, &(struct picoql_query){.sql = sql}, out, PICOQL_MODE_CSV, error);
    sqlite3_free(sql);
    return printed;
}

bool export_csv(struct export_job *job, FILE *out, struct picoql_error *error) {
    return print_table(&job->target, job->table, out, error);
}

static bool write_table(struct target *target, const char *table, const char *folder,
                        struct picoql_error *error) {
    char *path = new_text("%s/%s.csv", folder, table);
    struct output_file file;
    bool opened = output_file_open(&file, path, error);
    free(path);
    if (!opened) return false;
    return output_file_finish(&file, print_table(target, table, file.stream, error), error);
}

static bool write_tables(struct target *profile, const char *folder, struct picoql_error *error) {
    struct picoql_result tables;
    if (!target_query(profile, &(struct picoql_query){.sql = export_sql("csv_tables")}, &tables, error))
        return false;
    being_read = profile;
    bool ok = true;
    for (size_t i = 0; ok && !caught_signal && i < tables.row_count; i++) {
        const struct picoql_value *row = picoql_result_row(&tables, i);
        if (row[1].integer)
            say("%s is slow with this many sites, and is left out; --table=%s writes it", row->bytes,
                row->bytes);
        else
            ok = write_table(profile, row->bytes, folder, error);
    }
    being_read = NULL;
    picoql_result_deinit(&tables);
    return ok;
}

// A snapshot holds the program for far less time than reading every table would.
static bool write_snapshot(struct target *live, const char *folder, struct picoql_error *error) {
    char *path = new_text("%s/snapshot", folder);
    struct target snapshot;
    bool ok = target_save_temporary(live, path, error) && target_open(&snapshot, path, &live->options, error);
    if (ok) {
        ok = write_tables(&snapshot, folder, error);
        target_close(&snapshot);
    }
    unlink(path);
    free(path);
    return ok;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position) {
    (void)status, (void)type, (void)position;
    return remove(path);
}

// rename() would refuse too, but only after all the work.
static bool is_free(const char *path) {
    DIR *folder = opendir(path);
    if (!folder) return errno == ENOENT && *path;
    int entries = 0;
    for (const struct dirent *entry; !entries && (entry = readdir(folder));)
        entries += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
    closedir(folder);
    errno = ENOTEMPTY;
    return !entries;
}

static bool fill_and_rename(struct target *target, const char *temporary, const char *folder,
                            struct picoql_error *error) {
    if (!is_free(folder) || mkdir(temporary, ACCESSPERMS) != 0) return fail_on_file(error, "write", folder);
    struct stat status;
    if (stat(folder, &status) == 0) chmod(temporary, status.st_mode & ACCESSPERMS);
    if ((target_is_live(target) ? write_snapshot : write_tables)(target, temporary, error) &&
        !caught_signal && (rename(temporary, folder) == 0 || fail_on_file(error, "write", folder)))
        return true;
    nftw(temporary, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
    return false;
}

// A handler cannot remove a folder, so it stops the work, and the signal is raised again afterwards.
static void stop_reading(int number) {
    caught_signal = number;
    if (being_read) picoql_session_cancel(being_read->session);
}

static void replace_handlers(sighandler_t from, sighandler_t to) {
    for (size_t i = 0; i < COUNT_OF(FATAL_SIGNALS); i++) {
        struct sigaction before;
        if (sigaction(FATAL_SIGNALS[i], NULL, &before) == 0 && before.sa_handler == from)
            signal(FATAL_SIGNALS[i], to);
    }
}

bool export_csv_folder(struct export_job *job, const char *path, struct picoql_error *error) {
    char *folder = realpath(path, NULL);
    if (!folder) folder = allocated(strdup(path));
    for (size_t end = strlen(folder); end > 1 && folder[end - 1] == '/';) folder[--end] = '\0';
    char *temporary = new_text("%s.%d.part", folder, getpid());
    replace_handlers(SIG_DFL, stop_reading);
    bool written = fill_and_rename(&job->target, temporary, folder, error);
    replace_handlers(stop_reading, SIG_DFL);
    if (caught_signal) raise(caught_signal);
    free(temporary);
    free(folder);
    return written;
}
