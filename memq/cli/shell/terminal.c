#include "memq/cli/shell/terminal.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include <readline/history.h>
#include <readline/readline.h>

#include "memq/cli/shell/completion.h"
#include "memq/client/memory.h"
#include "memq/client/progress.h"

#define PROMPT "memq> "
#define CONTINUATION_PROMPT " ...> "

enum { HISTORY_ENTRIES = 2000 };

// Neither signal handlers nor readline's hooks take a context.
static struct {
    struct shell *shell;
    struct shell_input input;
    char *entry;  // The lines of the statement so far, which history keeps as one.
    char *history_path;
    volatile sig_atomic_t is_busy;
} terminal;

static void on_interrupt(int number) {
    (void)number;
    terminal.shell->interrupted = true;
    // Over the terminal's "^C".
    if (terminal.is_busy) (void)!write(STDERR_FILENO, ERASE_LINE, sizeof ERASE_LINE - 1);
    picoql_session_cancel(terminal.shell->printer.target->session);  // NOLINT(bugprone-signal-handler)
}

static void remember_entry(void) {
    HIST_ENTRY *last = history_get(history_base + history_length - 1);
    if (terminal.entry && *terminal.entry && !(last && strcmp(last->line, terminal.entry) == 0)) {
        add_history(terminal.entry);
        if (terminal.history_path) append_history(1, terminal.history_path);
    }
    free(terminal.entry);
    terminal.entry = NULL;
}

static int restart_after_interrupt(void) {
    if (!terminal.shell->interrupted) return 0;
    terminal.shell->interrupted = false;
    shell_input_discard(&terminal.input);
    remember_entry();
    using_history();
    rl_replace_line("", true);
    rl_crlf();
    rl_set_prompt(PROMPT);
    rl_on_new_line();
    rl_redisplay();
    return 0;
}

static char **complete(const char *word, int start, int end) {
    (void)end;
    return completion_matches_for(terminal.shell, terminal.input.pending, word, start);
}

static char *word_breaks(void) { return (char *)completion_word_breaks(terminal.input.pending); }

static void load_history(void) {
    const char *chosen = getenv("MEMQ_HISTORY"), *home = getenv("HOME");
    if (!chosen && !home) return;
    terminal.history_path = chosen ? allocated(strdup(chosen)) : new_text("%s/.memq_history", home);
    int file = open(terminal.history_path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file >= 0) close(file);
    // Timestamps are what lets an entry span lines in the file.
    history_comment_char = '#';
    history_write_timestamps = true;
    history_truncate_file(terminal.history_path, HISTORY_ENTRIES);
    read_history(terminal.history_path);
}

// A paste or a recalled statement holds several lines.
static void take_lines(char *text) {
    char *entry = terminal.entry ? new_text("%s\n%s", terminal.entry, text) : allocated(strdup(text));
    free(terminal.entry);
    terminal.entry = entry;
    while (text && !terminal.shell->done && !terminal.shell->interrupted)
        shell_take_line(terminal.shell, &terminal.input, strsep(&text, "\n"));
    if (!terminal.input.pending) remember_entry();
}

static void greet(const struct target *target) {
    if (target_is_live(target))
        printf("Attached to pid %" PRId64 ".", target->pid);
    else
        printf("Reading %s.", target->profile);
    puts(" Try .tables, .scripts, .report or .help; SQL ends with a semicolon.");
}

int terminal_run(struct shell *shell) {
    terminal.shell = shell;
    rl_readline_name = "memq";
    rl_attempted_completion_function = complete;
    rl_completion_word_break_hook = word_breaks;
    rl_signal_event_hook = restart_after_interrupt;
    load_history();
    struct sigaction before;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt, .sa_flags = SA_RESTART}, &before);

    greet(shell->printer.target);
    for (char *text;
         !shell->done && (text = readline(terminal.input.pending ? CONTINUATION_PROMPT : PROMPT));) {
        shell->interrupted = false;
        terminal.is_busy = true;
        take_lines(text);
        free(text);
        terminal.is_busy = shell->interrupted = false;
    }
    sigaction(SIGINT, &before, NULL);
    shell_input_discard(&terminal.input);
    remember_entry();
    free(terminal.history_path);
    return STATUS_OK;
}
