#include "memq/tool/process/server_environment.h"

static HChar **variables;
static bool has_library_path;  // It comes first.

// Those after TMPDIR are for the debuginfod client.
static bool is_for_server(const HChar *variable) {
    static const HChar *const patterns[] = {"MEMQ_*",  "*SAN_OPTIONS=*",   "TMPDIR=*",  "DEBUGINFOD_*",
                                            "HOME=*",  "XDG_CACHE_HOME=*", "*_proxy=*", "*_PROXY=*",
                                            "NETRC=*", "SSL_CERT_*",       "OPENSSL_*", "GNUTLS_*",
                                            "CURL_*"};
    HChar name[64];
    VG_(snprintf)(name, sizeof name, "%s", variable);
    HChar *equals = VG_(strchr)(name, '=');
    if (!equals) return false;
    equals[1] = '\0';
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++)
        if (VG_(string_match)(patterns[i], name)) return true;
    return false;
}

static HChar *new_variable(const HChar *name, const HChar *value) {
    HChar *variable = VG_(malloc)("memq.environment", VG_(strlen)(name) + VG_(strlen)(value) + 2);
    VG_(sprintf)(variable, "%s=%s", name, value);
    return variable;
}

void server_environment_init(const HChar *library_path, const HChar *runtime_dir) {
    size_t count = 0;
    while (VG_(client_envp)[count]) count++;
    HChar **next = variables = VG_(calloc)("memq.environment", count + 3, sizeof *variables);
    if ((has_library_path = *library_path)) *next++ = new_variable("LD_LIBRARY_PATH", library_path);
    if (*runtime_dir && !VG_(getenv)("MEMQ_RUNTIME_DIR"))
        *next++ = new_variable("MEMQ_RUNTIME_DIR", runtime_dir);
    for (HChar **variable = VG_(client_envp); *variable; variable++)
        if (is_for_server(*variable)) *next++ = VG_(strdup)("memq.environment", *variable);
}

// A server may start after the program has changed its directory. An empty entry means the current one.
HChar *server_environment_library_path(void) {
    const HChar *path = VG_(getenv)("LD_LIBRARY_PATH"), *directory = VG_(get_startup_wd)();
    XArray *text = VG_(newXA)(VG_(malloc), "memq.environment", VG_(free), 1);
    for (const HChar *next = path; next && *path; next++) {
        bool begins_entry = next == path || next[-1] == ':';
        if (begins_entry && *next != '/' && *next != '$' && directory) VG_(xaprintf)(text, "%s/", directory);
        if (!*next) break;
        VG_(addBytesToXA)(text, next, 1);
    }
    VG_(addBytesToXA)(text, "", 1);
    HChar *absolute = VG_(strdup)("memq.environment", VG_(indexXA)(text, 0));
    VG_(deleteXA)(text);
    return absolute;
}

HChar **server_environment(void) { return variables; }

bool server_environment_drop_library_path(void) {
    if (!has_library_path) return false;
    has_library_path = false;
    variables++;
    return true;
}
