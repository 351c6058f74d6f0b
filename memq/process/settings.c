#include "memq/process/settings.h"

#include <time.h>

#include "memq/options/recorder.h"
#include "memq/process/file_names.h"
#include "memq/process/kernel.h"
#include "memq/process/server_environment.h"
#include "memq/process/text.h"
#include "memq/recording/arena/write/arena.h"
#include "memq/recording/run/run.h"

static const char *profile_pattern;

const char *settings_keep(const char *text) { return text ? arena_text(text, text_length(text)) : NULL; }

static const char *keep_new(char *text) {
    const char *kept = settings_keep(text);
    host_free(text);
    return kept;
}

static const char *keep_path(const char *pattern) {
    return keep_new(file_name_for_process(pattern, RUN->pid));
}

const char **settings_keep_all(const char *name, uint32_t *count) {
    const struct option_value *each = NULL;
    while ((each = recorder_option_next(name, each))) ++*count;
    const char **values = *count ? arena_allocate(*count * sizeof *values) : NULL;
    for (uint32_t i = 0; i < *count; i++)
        values[i] = settings_keep((each = recorder_option_next(name, each))->text);
    return values;
}

// It is passed on as an absolute path, since a child may run in another directory.
static void publish_debuginfo_path(struct run_settings *settings, const char *path) {
    const char *directory = host_start_directory();
    if (*path == '/') settings->extra_debuginfo_path = settings_keep(path);
    if (*path == '/' || !*path || !directory) return;
    settings->extra_debuginfo_path = keep_new(host_format("%s/%s", directory, path));
    host_pass_on("--extra-debuginfo-path", settings->extra_debuginfo_path);
}

static void begin_tree(struct run_settings *settings) {
    settings->is_first = true;
    settings->tree_started_ns = kernel_clock_ns(CLOCK_REALTIME);
    char *started = host_format("%llu", (unsigned long long)settings->tree_started_ns);
    host_pass_on("--memq-tree-started", started);
    host_free(started);
    char *library_path = server_environment_library_path();
    host_pass_on("--memq-tree-library-path", library_path);
    server_environment_init(library_path, "");
    host_free(library_path);
    const char *runtime_dir = text_of_variable("MEMQ_RUNTIME_DIR");
    if (runtime_dir) host_pass_on("--memq-tree-runtime-dir", runtime_dir);
    char *anchored = file_name_anchor("--memq-out-file", profile_pattern);
    host_pass_on("--memq-out-file", anchored);
    profile_pattern = keep_new(file_name_resolve("--memq-out-file", anchored, NULL));
    host_free(anchored);
    host_pass_on("--memq-tree-out-file", profile_pattern);
    const char *socket_pattern = recorder_option("memq-socket").text;
    if (!socket_pattern) return;
    socket_pattern = keep_new(file_name_anchor("--memq-socket", socket_pattern));
    settings->socket_path = keep_path(keep_new(file_name_resolve("--memq-socket", socket_pattern, NULL)));
}

// The socket's path is the first process's alone.
static void join_tree(struct run_settings *settings) {
    settings->tree_started_ns = recorder_option("memq-tree-started").number;
    server_environment_init(recorder_option("memq-tree-library-path").text,
                            recorder_option("memq-tree-runtime-dir").text);
    char *resolved =
        file_name_resolve("--memq-out-file", profile_pattern, recorder_option("memq-tree-out-file").text);
    profile_pattern = keep_new(file_name_anchor("--memq-out-file", resolved));
    host_free(resolved);
}

void settings_publish(const char *debuginfo_path) {
    struct run_settings *settings = &RUN->settings;
    settings->saved_extras = recorder_option("save").number;
    struct option_value interval = recorder_option("save-every");
    settings->save_every_seconds = interval.is_given ? interval.number : 0;
    settings->allocator_patterns = settings_keep_all("alloc-fn", &settings->allocator_pattern_count);
    publish_debuginfo_path(settings, debuginfo_path);
    profile_pattern = recorder_option("memq-out-file").text;
    if (recorder_option("memq-tree-started").is_given)
        join_tree(settings);
    else
        begin_tree(settings);
    settings->profile_path = keep_path(profile_pattern);
}

const char *settings_profile_pattern(void) { return profile_pattern; }

void settings_publish_for_child(void) {
    struct run_settings *settings = &RUN->settings;
    settings->is_first = false;
    settings->socket_path = NULL;
    settings->profile_path = keep_path(profile_pattern);
}
