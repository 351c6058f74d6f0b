#include "memq/process/server_environment.h"

#include "memq/process/text.h"

static char **variables;
static bool has_library_path;  // It comes first.

// Those after TMPDIR are for the debuginfod client.
static bool is_for_server(const char *variable) {
    static const char *const patterns[] = {"MEMQ_*",  "*SAN_OPTIONS=*",   "TMPDIR=*",  "DEBUGINFOD_*",
                                           "HOME=*",  "XDG_CACHE_HOME=*", "*_proxy=*", "*_PROXY=*",
                                           "NETRC=*", "SSL_CERT_*",       "OPENSSL_*", "GNUTLS_*",
                                           "CURL_*"};
    char name[64] = "";
    size_t length = text_length_before(variable, '=');
    if (!variable[length] || length + 1 >= sizeof name) return false;
    __builtin_memcpy(name, variable, length + 1);
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++)
        if (host_matches(patterns[i], name)) return true;
    return false;
}

void server_environment_init(const char *library_path, const char *runtime_dir) {
    size_t count = 0;
    while (host_environment()[count]) count++;
    char **next = variables = host_allocate((count + 3) * sizeof *variables);
    if ((has_library_path = *library_path)) *next++ = host_format("LD_LIBRARY_PATH=%s", library_path);
    if (*runtime_dir && !text_of_variable("MEMQ_RUNTIME_DIR"))
        *next++ = host_format("MEMQ_RUNTIME_DIR=%s", runtime_dir);
    for (char *const *variable = host_environment(); *variable; variable++)
        if (is_for_server(*variable)) *next++ = host_format("%s", *variable);
}

// A server may start after the program has changed its directory. An empty entry means the current one.
char *server_environment_library_path(void) {
    const char *path = text_of_variable("LD_LIBRARY_PATH"), *directory = host_start_directory();
    char *absolute = text_empty();
    for (const char *next = path; next && *path; next++) {
        bool begins_entry = next == path || next[-1] == ':';
        if (begins_entry && *next != '/' && *next != '$' && directory) {
            text_append(&absolute, directory, text_length(directory));
            text_append(&absolute, "/", 1);
        }
        if (!*next) break;
        text_append(&absolute, next, 1);
    }
    return absolute;
}

char **server_environment(void) { return variables; }

bool server_environment_drop_library_path(void) {
    if (!has_library_path) return false;
    has_library_path = false;
    variables++;
    return true;
}
