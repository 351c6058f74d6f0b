#include "memq/client/files.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "memq/client/memory.h"
#include "memq/client/messages.h"
#include "memq/common/profile_path.h"

// SQL ends a comment only at a line feed.
static char *feed_lines(char *text) {
    for (char *end = text; (end = strchr(end, '\r')); end++)
        if (end[1] != '\n') *end = '\n';
    return text;
}

char *read_through(FILE *stream, char delimiter, const char *name, struct picoql_error *error) {
    char *text = NULL;
    size_t capacity = 0;
    ssize_t length = getdelim(&text, &capacity, delimiter, stream);
    if (length > 0 && strlen(text) == (size_t)length) return feed_lines(text);
    free(text);
    if (length > 0)
        picoql_fail(error, PICOQL_ERROR_FAILED, "%s holds a NUL byte, so it is not UTF-8 text; is it UTF-16?",
                    name);
    else if (!feof(stream))
        fail_on_file(error, "read", name);
    else
        return allocated(strdup(""));
    return NULL;
}

char *read_text(const char *path, struct picoql_error *error) {
    if (!path) return read_through(stdin, '\0', "standard input", error);
    FILE *stream = fopen(path, "re");
    if (!stream) {
        fail_on_file(error, "read", path);
        return NULL;
    }
    char *text = read_through(stream, '\0', path, error);
    fclose(stream);
    return text;
}

const char *skip_byte_order_mark(const char *text) {
    return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
}

char *absolute_path(const char *path) {
    char *directory = *path == '/' ? NULL : getcwd(NULL, 0);
    char *absolute = directory ? new_text("%s/%s", directory, path) : allocated(strdup(path));
    free(directory);
    return absolute;
}

bool is_same_file(const char *path, const char *other_path) {
    struct stat one, other;
    return stat(path, &one) == 0 && S_ISREG(one.st_mode) && stat(other_path, &other) == 0 &&
           one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

// The draft of an output that was made last, and the temporary files, while they exist.
enum { MAX_TRACKED_FILES = 256 };
static char *volatile unfinished, *volatile temporaries[MAX_TRACKED_FILES];

// Cuts the path short.
static void remove_with_folder(char *path) {
    unlink(path);
    *strrchr(path, '/') = '\0';
    rmdir(path);
}

// Past `ulimit -f`, the write fails with EFBIG instead.
static void on_fatal_signal(int number) {
    if (number == SIGXFSZ) return;
    if (unfinished) unlink(unfinished);
    for (size_t i = 0; i < MAX_TRACKED_FILES; i++)
        if (temporaries[i]) remove_with_folder(temporaries[i]);
    signal(number, SIG_DFL);
    raise(number);
}

static void remove_on_signal(char *volatile *slot, char *path) {
    static const int fatal[] = {SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
    *slot = path;
    for (size_t i = 0; i < COUNT_OF(fatal); i++) {
        struct sigaction before;
        if (sigaction(fatal[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            signal(fatal[i], on_fatal_signal);
    }
}

// The last slot if no other has `path`.
static char *volatile *slot_with(const char *path) {
    size_t i = 0;
    while (i < MAX_TRACKED_FILES - 1 && temporaries[i] != path) i++;
    return &temporaries[i];
}

// A save puts a new file at the path, with the usual mode, so it takes a folder to keep others out.
char *temporary_file(const char *purpose, struct picoql_error *error) {
    const char *parent = getenv("TMPDIR");
    char *folder = new_text("%s/memq-%s-XXXXXX", parent && *parent ? parent : P_tmpdir, purpose);
    char *path = mkdtemp(folder) ? new_text("%s/profile", folder) : NULL;
    if (path)
        remove_on_signal(slot_with(NULL), path);
    else
        fail_on_file(error, "create", folder);
    free(folder);
    return path;
}

void temporary_file_remove(char *path) {
    *slot_with(path) = NULL;
    remove_with_folder(path);
    free(path);
}

// As /dev/stdout does. Replacing that file would lose what else is printed.
static bool is_standard_output(const struct stat *file) {
    struct stat output;
    return fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == file->st_dev &&
           output.st_ino == file->st_ino;
}

static FILE *open_in_place(const char *path, const struct stat *status) {
    if (!is_standard_output(status)) return fopen(path, "we");
    fflush(stdout);
    return fdopen(dup(STDOUT_FILENO), "w");
}

bool output_file_open(struct output_file *file, const char *path, struct picoql_error *error) {
    struct stat status;
    bool exists = stat(path, &status) == 0,
         replaceable = !exists || (S_ISREG(status.st_mode) && !is_standard_output(&status));
    // A symlink stays, and what it points to is replaced.
    char *resolved = replaceable ? realpath(path, NULL) : NULL;
    *file = (struct output_file){.path = resolved ? resolved : allocated(strdup(path))};
    if (replaceable) file->temporary = new_text("%s.%d.part", file->path, getpid());
    file->stream = replaceable ? fopen(file->temporary, "wxe") : open_in_place(path, &status);
    if (file->stream && exists && replaceable) fchmod(fileno(file->stream), status.st_mode & ACCESSPERMS);
    if (file->stream && replaceable) remove_on_signal(&unfinished, file->temporary);
    if (file->stream) return true;
    fail_on_file(error, "write", path);
    free(file->temporary);
    free(file->path);
    return false;
}

static bool refuse_profile(const char *path, const char *cause, struct picoql_error *error) {
    return picoql_fail(error, PICOQL_ERROR_FAILED, "cannot write %s: %s", path, cause);
}

bool output_profile_open(struct output_file *file, const char *path, struct picoql_error *error) {
    if (!output_file_open(file, path, error)) return false;
    file->is_profile = true;
    const char *objection = file->temporary ? profile_path_objection(file->path) : NULL;
    if (!objection) return true;
    refuse_profile(path, objection, error);
    output_file_discard(file);
    return false;
}

static bool put_in_place(const struct output_file *file, struct picoql_error *error) {
    if (!file->temporary) return true;
    if (!file->is_profile)
        return rename(file->temporary, file->path) == 0 || fail_on_file(error, "write", file->path);
    const char *cause = profile_path_replace(file->temporary, file->path);
    return !cause || refuse_profile(file->path, cause, error);
}

void output_file_discard(struct output_file *file) {
    if (file->stream) fclose(file->stream);
    if (file->temporary) unlink(file->temporary);
    if (unfinished == file->temporary) unfinished = NULL;
    free(file->temporary);
    free(file->path);
}

bool output_file_commit(struct output_file *file, struct picoql_error *error) {
    bool written = !ferror(file->stream);
    written = fclose(file->stream) == 0 && written;
    file->stream = NULL;
    written = written ? put_in_place(file, error) : fail_on_file(error, "write", file->path);
    output_file_discard(file);
    return written;
}

bool output_file_finish(struct output_file *file, bool succeeded, struct picoql_error *error) {
    if (succeeded) return output_file_commit(file, error);
    output_file_discard(file);
    return false;
}

static bool copy_stream(FILE *source, const char *from, const char *to, struct picoql_error *error) {
    struct output_file copy;
    if (!output_profile_open(&copy, to, error)) return false;
    char buffer[1 << 16];
    size_t size;
    while ((size = fread(buffer, 1, sizeof buffer, source)) && fwrite(buffer, 1, size, copy.stream) == size) {
    }
    return output_file_finish(&copy, !ferror(source) || fail_on_file(error, "read", from), error);
}

bool copy_profile(const char *from, const char *to, struct picoql_error *error) {
    FILE *source = fopen(from, "re");
    if (!source) return fail_on_file(error, "read", from);
    bool copied = copy_stream(source, from, to, error);
    fclose(source);
    return copied;
}
