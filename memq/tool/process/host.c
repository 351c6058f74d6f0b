// What memq/process needs of a recorder, in Valgrind's terms. The rest is in fork.c, interrupts.c and
// lifecycle.c.
#include "memq/process/host.h"

#include "memq/tool/valgrind/core_private.h"
#include "memq/tool/valgrind/kernel.h"

void *host_allocate(size_t size) { return VG_(calloc)("memq.process", size, 1); }

void host_free(void *memory) { VG_(free)(memory); }

static void add_character(HChar character, void *text) { VG_(addBytesToXA)(text, &character, 1); }

static char *format_list(const char *format, va_list arguments) {
    XArray *text = VG_(newXA)(VG_(malloc), "memq.process", VG_(free), 1);
    VG_(vcbprintf)(add_character, text, format, arguments);
    add_character('\0', text);
    char *copy = VG_(strdup)("memq.process", VG_(indexXA)(text, 0));
    VG_(deleteXA)(text);
    return copy;
}

#define FORMATTED(format)                                                                                    \
    ({                                                                                                       \
        va_list arguments;                                                                                   \
        va_start(arguments, format);                                                                         \
        char *formatted = format_list(format, arguments);                                                    \
        va_end(arguments);                                                                                   \
        formatted;                                                                                           \
    })

char *host_format(const char *format, ...) { return FORMATTED(format); }

void host_warn(const char *format, ...) {
    char *text = FORMATTED(format);
    warn("%s", text);
    VG_(free)(text);
}

void host_refuse(const char *format, ...) {
    VG_(fmsg)("%s\n", FORMATTED(format));
    VG_(exit)(1);
}

bool host_is_verbose(void) { return VG_(clo_verbosity) > 0; }

bool host_matches(const char *pattern, const char *text) { return VG_(string_match)(pattern, text); }

int host_hide_fd(int fd) { return core_hide_fd(fd); }

char *const *host_environment(void) { return VG_(client_envp); }

const char *host_start_directory(void) { return VG_(get_startup_wd)(); }

int host_open_of_program(const char *name) {
    HChar path[32];
    VG_(snprintf)(path, sizeof path, "/proc/self/%s", name);
    return system_call(openat, VKI_AT_FDCWD, path, VKI_O_RDONLY);
}

int host_open_root(void) { return system_call(openat, VKI_AT_FDCWD, "/", O_PATH | O_CLOEXEC); }

const char *host_tool_directory(void) { return VG_(libdir); }

void host_pass_on(const char *option, const char *value) {
    HChar *argument = host_format("%s=%s", option, value);
    VG_(addToXA)(VG_(args_for_valgrind), &argument);
}
