// Saved files, with SQLite as the judge of their pages.
#include <fcntl.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <unistd.h>

#include "picoql/file/database.h"
#include "picoql/tests/fixture.h"

enum { MOST_ROWS = 120000, LONGEST_TEXT = 40000 };

struct sample {
    int64_t id, number;
    double real;
    uint32_t text_size;
};

static struct sample samples[MOST_ROWS];
static size_t sample_count;
static char letters[LONGEST_TEXT];

static bool list_samples(struct picoql_scan *scan, struct picoql_array *rows) {
    (void)scan;
    *rows = PICOQL_ARRAY(samples, sample_count);
    return true;
}

static struct picoql_value sample_text(void *context, const void *row) {
    (void)context;
    return picoql_text_n(letters, ((const struct sample *)row)->text_size);
}

static const struct picoql_table samples_table = {
    .name = "_samples",
    .array = list_samples,
    .columns = PICOQL_COLUMNS(PICOQL_INT(struct sample, id, NULL, .unique = true),
                              PICOQL_INT(struct sample, number, NULL, .indexed = true, PICOQL_NULL_IF(3)),
                              PICOQL_DOUBLE(struct sample, real, NULL, .indexed_from = 300),
                              PICOQL_COMPUTED("text", PICOQL_TEXT, sample_text, NULL)),
};

// Of every width, and often at the edge of one.
static int64_t random_integer(void) {
    uint64_t bits = next_random() % 4 ? (uint64_t)next_random() << 33 ^ next_random() : INT64_MAX;
    bits = (bits >> next_random() % 64) + next_random() % 2;
    return (int64_t)(next_random() % 3 ? bits : -bits);
}

static int compare_ids(const void *a, const void *b) {
    int64_t left = ((const struct sample *)a)->id, right = ((const struct sample *)b)->id;
    return (left > right) - (left < right);
}

static void make_samples(size_t count, uint32_t longest_text) {
    for (size_t i = 0; i < LONGEST_TEXT; i++) letters[i] = (char)('a' + i * i % 23);
    for (size_t i = 0; i < count; i++)
        samples[i] = (struct sample){(int64_t)((uint64_t)random_integer() << 17 | i), random_integer(),
                                     next_random() / 8.0, next_random() % (longest_text + 1)};
    sample_count = count;
}

static bool save_samples(const char *views, bool is_small) {
    struct picoql_schema *schema = picoql_schema_create((const struct picoql_table *[]){&samples_table, NULL},
                                                        (const char *[]){views, NULL}, NULL, &host.error);
    ck_assert_msg(schema, "%s", host.error.message);
    bool is_saved =
        picoql_save(schema, "saved", &(struct picoql_save_options){.is_small = is_small}, &host.error);
    picoql_schema_destroy(schema);
    return is_saved;
}

static sqlite3_stmt *open_query(const char *sql) {
    sqlite3 *db;
    sqlite3_stmt *query;
    sqlite3_open("saved", &db);
    ck_assert_msg(sqlite3_prepare_v2(db, sql, -1, &query, NULL) == SQLITE_OK, "%s", sqlite3_errmsg(db));
    return query;
}

static void close_query(sqlite3_stmt *query) {
    sqlite3 *db = sqlite3_db_handle(query);
    sqlite3_finalize(query);
    sqlite3_close(db);
}

static void expect_value(const char *sql, const char *expected) {
    sqlite3_stmt *query = open_query(sql);
    ck_assert_int_eq(sqlite3_step(query), SQLITE_ROW);
    ck_assert_str_eq((const char *)sqlite3_column_text(query, 0), expected);
    close_query(query);
}

static bool is_row_of(sqlite3_stmt *query, const struct sample *sample) {
    return sqlite3_step(query) == SQLITE_ROW && sqlite3_column_int64(query, 0) == sample->id &&
           (sqlite3_column_type(query, 1) == SQLITE_NULL ? 3 : sqlite3_column_int64(query, 1)) ==
               sample->number &&
           sqlite3_column_double(query, 2) == sample->real &&
           sqlite3_column_bytes(query, 3) == (int)sample->text_size &&
           !memcmp(sqlite3_column_text(query, 3), letters, sample->text_size);
}

// Sorts the samples.
static void expect_samples_saved(bool is_small) {
    ck_assert_msg(save_samples("", is_small), "%s", host.error.message);
    qsort(samples, sample_count, sizeof *samples, compare_ids);
    expect_value("PRAGMA integrity_check", "ok");
    sqlite3_stmt *query = open_query("SELECT * FROM _samples");
    size_t matched = 0;
    while (matched < sample_count && is_row_of(query, &samples[matched])) matched++;
    ck_assert_uint_eq(matched, sample_count);
    ck_assert_int_eq(sqlite3_step(query), SQLITE_DONE);
    close_query(query);
}

// The first leaf of the index fills up within this range.
START_TEST(tables_of_every_length_read_back) {
    for (size_t count = 0; count < 330; count += count < 3 || count >= 200 ? 1 : 197) {
        make_samples(count, 30);
        expect_samples_saved(true);
    }
    expect_value("SELECT group_concat(name) FROM sqlite_schema WHERE type = 'index'",
                 "__samples_by_number,__samples_by_real");
}
END_TEST

START_TEST(trees_of_three_levels_read_back_from_rows_in_order_or_not) {
    make_samples(MOST_ROWS, 4);
    expect_samples_saved(true);
    expect_samples_saved(true);
    struct sample first = samples[0];
    memmove(samples, samples + 1, (MOST_ROWS - 1) * sizeof *samples);
    samples[MOST_ROWS - 1] = first;
    expect_samples_saved(false);
}
END_TEST

START_TEST(long_values_overflow) {
    make_samples(250, LONGEST_TEXT);
    for (uint32_t i = 0; i < 100; i++) samples[i].text_size = (i % 2 ? 4000 : 16290) + i / 2 + 10;
    expect_samples_saved(_i);
}
END_TEST

// At some of these lengths, the schema's one page has no room for the file's header.
START_TEST(schemas_around_a_page_in_size_can_be_extended) {
    make_samples(0, 0);
    for (int length = 3100; length < 4200; length += 40) {
        char *view = sqlite3_mprintf("create  view _v AS SELECT length('%.*s;') ;", length, letters);
        ck_assert(save_samples(view, true));
        sqlite3_free(view);
        sqlite3_stmt *addition = open_query("CREATE TABLE added AS SELECT * FROM _v");
        ck_assert_int_eq(sqlite3_step(addition), SQLITE_DONE);
        close_query(addition);
        expect_value("PRAGMA integrity_check", "ok");
        expect_value("SELECT * FROM added", picoql_textf("%d", length + 1).bytes);
    }
}
END_TEST

START_TEST(a_repeated_key_fails_the_save) {
    make_samples(3, 0);
    samples[0].id = samples[2].id = 7;
    ck_assert(!save_samples("", true));
    ck_assert_str_eq(host.error.message, "cannot save saved: two rows of _samples have the key 7");
}
END_TEST

// The pages before are a hole.
START_TEST(the_page_of_the_locks_is_passed_over) {
    make_samples(0, 0);
    int fd = open("saved", O_WRONLY | O_CREAT, 0600);
    struct picoql_database database;
    struct picoql_btree tree;
    picoql_database_begin(&database, fd, 4096);
    database.pages.count = (1 << 30) / 4096 - 3;
    picoql_btree_begin_table(&tree, &database.pages);
    struct picoql_record record;
    ck_assert(picoql_record_begin(&record, &database.pages, &database.record, 1));
    picoql_record_add(&record, picoql_text_n(letters, LONGEST_TEXT));
    picoql_btree_add_row(&tree, 1, picoql_record_end(&record));
    picoql_database_declare(&database, "table", "t", "t", picoql_btree_finish(&tree),
                            sqlite3_mprintf("CREATE TABLE t (text)"));
    ck_assert_int_eq(picoql_database_finish(&database, 0, 0), 0);
    close(fd);
    sqlite3_stmt *query = open_query("SELECT text FROM t");
    ck_assert_int_eq(sqlite3_step(query), SQLITE_ROW);
    ck_assert(!memcmp(sqlite3_column_text(query, 0), letters, LONGEST_TEXT));
    close_query(query);
}
END_TEST

TCase *file_tests(void) {
    TCase *tests = hosted_case("file");
    tcase_add_test(tests, tables_of_every_length_read_back);
    tcase_add_test(tests, trees_of_three_levels_read_back_from_rows_in_order_or_not);
    tcase_add_loop_test(tests, long_values_overflow, 0, 2);
    tcase_add_test(tests, schemas_around_a_page_in_size_can_be_extended);
    tcase_add_test(tests, a_repeated_key_fails_the_save);
    tcase_add_test(tests, the_page_of_the_locks_is_passed_over);
    return tests;
}
