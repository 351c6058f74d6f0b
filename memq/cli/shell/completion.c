#include "memq/cli/shell/completion.h"

#include <ctype.h>
#include <sqlite3.h>
#include <stdlib.h>

#include <readline/readline.h>

#include "memq/cli/shell/catalog.h"
#include "memq/client/memory.h"
#include "memq/common/sql_functions.h"

// Readline's generators take no context.
static struct {
    const char *word;
    char **matches;
    size_t count;
} offers;

static void add_offer(const char *name, size_t length) {
    offers.matches = allocated(reallocarray(offers.matches, offers.count + 1, sizeof *offers.matches));
    offers.matches[offers.count++] = allocated(strndup(name, length));
}

static void offer_n(const char *name, size_t length) {
    size_t typed = strlen(offers.word);
    if (length >= typed && strncasecmp(name, offers.word, typed) == 0) add_offer(name, length);
}

static void offer(const char *name) { offer_n(name, strlen(name)); }

static char *next_offer(const char *word, int state) {
    (void)word, (void)state;
    return offers.count ? offers.matches[--offers.count] : NULL;
}

static void offer_names(struct shell *shell, const char *statement, bool tables_only) {
    struct picoql_result names;
    struct picoql_error ignored;
    if (!catalog_names(shell->printer.target, statement, tables_only, &names, &ignored)) return;
    for (size_t i = 0; i < names.row_count; i++)
        if (names.values[i].type == PICOQL_TEXT) offer(names.values[i].bytes);
    picoql_result_deinit(&names);
}

// Offers a name that began at `begin` in the line, in front of readline's word at `start`.
static void offer_rest(const char *name, int begin, int start) {
    if (strncasecmp(name, rl_line_buffer + begin, start - begin) == 0) offer(name + (start - begin));
}

static void offer_types(struct shell *shell, const char *typed, int start) {
    struct picoql_result types;
    if (!catalog_instance_types(shell->printer.target, &types, &(struct picoql_error){0})) return;
    typed += strspn(typed, " '\"");
    int begin = typed - rl_line_buffer < start ? (int)(typed - rl_line_buffer) : start;
    for (size_t i = 0; i < types.row_count; i++) {
        const char *name = types.values[i].bytes, *blank = strchr(name, ' ');
        size_t before = offers.count;
        offer_rest(name, begin, start);
        // The keyword may be left out.
        if (offers.count == before && blank && (*offers.word || begin < start))
            offer_rest(blank + 1, begin, start);
    }
    picoql_result_deinit(&types);
}

// A nested field, such as "traffic.sent", needs quotes.
static void offer_fields(struct shell *shell, const char *statement, int start) {
    struct picoql_result names;
    if (!catalog_temporary_columns(shell->printer.target, statement, &names, &(struct picoql_error){0}))
        return;
    int begin = -1;  // of the name, inside quotes that are open
    for (int i = 0; i < start; i++)
        if (rl_line_buffer[i] == '"') begin = begin < 0 ? i + 1 : -1;
    for (size_t i = 0; i < names.row_count; i++) {
        const char *name = names.values[i].bytes;
        char *quoted = new_text("\"%s\"", name);
        if (begin >= 0)
            offer_rest(quoted + 1, begin, start);
        else if (!strpbrk(name, ".:"))
            offer(name);
        else if (strncasecmp(name, offers.word, strlen(offers.word)) == 0)
            add_offer(quoted, strlen(quoted));
        free(quoted);
    }
    picoql_result_deinit(&names);
}

static bool follows(const char *keyword, int start) {
    int length = (int)strlen(keyword);
    while (start > 0 && isspace((unsigned char)rl_line_buffer[start - 1])) start--;
    return start >= length && strncasecmp(rl_line_buffer + start - length, keyword, length) == 0;
}

static void offer_sql(struct shell *shell, const char *pending, int start) {
    const char *call = strcasestr(rl_line_buffer, "instances(");
    if (call && call - rl_line_buffer < start && !memchr(call, ')', rl_line_buffer + start - call)) {
        rl_completion_append_character = '\'';
        offer_types(shell, strchr(call, '(') + 1, start);
        return;
    }
    bool tables_only = follows("FROM", start) || follows("JOIN", start);
    char *statement = new_text("%s%s", pending ? pending : "", rl_line_buffer);
    offer_names(shell, statement, tables_only);
    if (!tables_only) offer_fields(shell, statement, start);
    free(statement);
    if (tables_only) return;
    for (const struct sql_function *each = sql_functions; each->name; each++) offer(each->name);
    // Keywords would crowd out the names, which nobody knows by heart.
    if (offers.count || !*offers.word) return;
    for (int i = 0; i < sqlite3_keyword_count(); i++) {
        const char *keyword;
        int length;
        if (sqlite3_keyword_name(i, &keyword, &length) == SQLITE_OK) offer_n(keyword, length);
    }
}

static bool is_command(const char *name) {
    size_t length = strlen(name);
    return strncmp(rl_line_buffer, name, length) == 0 && rl_line_buffer[length] == ' ';
}

// False leaves the word to readline, which offers file names.
static bool offer_for_command(struct shell *shell, int start) {
    if (start == 1 || is_command(".help")) {
        for (const struct dot_command *each = shell_commands; each->name; each++) offer(each->name);
    } else if (is_command(".schema") || is_command(".tables")) {
        offer_names(shell, "", true);
    } else if (is_command(".instances")) {
        offer_types(shell, strchr(rl_line_buffer, ' '), start);
    } else if (is_command(".watch")) {
        offer_sql(shell, NULL, start);
    } else if (is_command(".mode")) {
        for (enum picoql_mode mode = 0; mode < PICOQL_MODE_COUNT; mode++) offer(picoql_mode_name(mode));
    } else if (is_command(".since") || is_command(".between")) {
        for (const struct mark *each = shell->marks; each; each = each->next) offer(each->name);
    } else if (is_command(".run") || is_command(".scripts")) {
        for (const struct sql_file *each = sql_scripts_files; each->name; each++) offer(each->name);
        return offers.count > 0;
    } else {
        return false;
    }
    return true;
}

static bool is_typing_argument(const char *pending) {
    return !pending && *rl_line_buffer == '.' && memchr(rl_line_buffer, ' ', rl_point) &&
           !is_command(".watch");
}

const char *completion_word_breaks(const char *pending) {
    return is_typing_argument(pending) ? " \t'\"" : " \t\n'\"`.,;()<>=+-*/|&%!";
}

char **completion_matches_for(struct shell *shell, const char *pending, const char *word, int start) {
    offers.word = word;
    rl_attempted_completion_over = true;
    if (!pending && *rl_line_buffer == '.')
        rl_attempted_completion_over = offer_for_command(shell, start);
    else
        offer_sql(shell, pending, start);
    char **matches = rl_completion_matches(word, next_offer);
    free(offers.matches);
    offers.matches = NULL;
    return matches;
}
