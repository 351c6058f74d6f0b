// Reading text, and writing files whole or not at all.
#pragma once

#include <stdio.h>

#include "picoql/error.h"

// Reads up to and including `delimiter`, or to the end, where the text is empty. A carriage return with no
// line feed after it becomes one. The caller frees the text, which is NULL on an error.
char *read_through(FILE *stream, char delimiter, const char *name, struct picoql_error *error);

// Likewise, all of the file, or of standard input when `path` is NULL.
char *read_text(const char *path, struct picoql_error *error);

// Past a UTF-8 byte order mark.
const char *skip_byte_order_mark(const char *text);

// A server has another working directory. The caller frees the path.
char *absolute_path(const char *path);

// Whether both lead to one regular file.
bool is_same_file(const char *path, const char *other_path);

// A path for a file, in a new folder of $TMPDIR that only this user can enter. Removing it frees the path.
char *temporary_file(const char *purpose, struct picoql_error *error);
void temporary_file_remove(char *path);

struct output_file {
    FILE *stream;
    char *path;
    char *temporary;  // NULL for a device or pipe, which is written directly.
    bool is_profile;
};

bool output_file_open(struct output_file *file, const char *path, struct picoql_error *error);

// The same for a profile, which replaces no other kind of file.
bool output_profile_open(struct output_file *file, const char *path, struct picoql_error *error);

// Puts the file in place if all of it was written; otherwise leaves what was at its path.
bool output_file_commit(struct output_file *file, struct picoql_error *error);
void output_file_discard(struct output_file *file);

// Commits the file if the work that filled it succeeded; otherwise discards it, and leaves that work's error.
bool output_file_finish(struct output_file *file, bool succeeded, struct picoql_error *error);

bool copy_profile(const char *from, const char *to, struct picoql_error *error);
