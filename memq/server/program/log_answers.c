#include "memq/server/program/log_answers.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

#include "memq/tables/names/binaries.h"
#include "memq/tables/names/names.h"
#include "picoql/print.h"

// memq names code without a symbol by its offset, where Memcheck's log has no name.
static void append_frame(sqlite3_str *text, const struct binary_frame *frame) {
    sqlite3_str_appendf(text, "%u%c%s%c%s%c", frame->line, 0,
                        strstr(frame->function, "+0x") ? "" : frame->function, 0,
                        frame->file ? frame->file : "", 0);
}

void log_answer_frames(const struct link_request *request) {
    sqlite3_str *text = sqlite3_str_new(NULL);
    names_lock();
    struct binary *binary = binaries_of(request->subject);
    const struct binary_frame *frames = NULL;
    size_t count = binary ? binary_frames(binary, request->address, &frames) : 0;
    for (size_t i = 0; i < count; i++) append_frame(text, &frames[i]);
    names_unlock();
    link_answer(request, count && !sqlite3_str_errcode(text), 0, sqlite3_str_value(text),
                sqlite3_str_length(text));
    sqlite3_free(sqlite3_str_finish(text));
}

void log_answer_rows(struct picoql_server *server, const struct received *received) {
    struct picoql_result result;
    struct picoql_error error;
    if (!picoql_server_query(server, &(struct picoql_query){.sql = received->text}, &result, &error)) {
        link_answer_text(&received->request, false, error.message);
        return;
    }
    size_t count = result.row_count * result.column_count;
    int64_t *values = calloc(count + 1, sizeof *values);
    for (size_t i = 0; values && i < count; i++)
        values[i] = result.values[i].type == PICOQL_INTEGER ? result.values[i].integer : -1;
    if (values)
        link_answer(&received->request, true, result.row_count, values, count * sizeof *values);
    else
        link_answer_text(&received->request, false, "the server is out of memory");
    free(values);
    picoql_result_deinit(&result);
}

void log_answer_printed(struct picoql_server *server, const struct received *received) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    struct picoql_result result = {0};
    struct picoql_error error;
    bool has_statement = received->text[strspn(received->text, " \t")];
    if (out && !has_statement)
        fputs("usage: sql STATEMENT\n", out);
    else if (out &&
             !(picoql_server_query(server, &(struct picoql_query){.sql = received->text}, &result, &error) &&
               picoql_print_result(out, PICOQL_MODE_BOX, &result, &error)))
        fprintf(out, "%s\n", error.message);
    bool is_whole = out && fclose(out) == 0;
    link_answer_text(&received->request, is_whole, is_whole ? text : "the server is out of memory\n");
    free(text);
    picoql_result_deinit(&result);
}
