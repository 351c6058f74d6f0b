// Tells Python's own files from the program's. Installed packages count as the program's.
#include "memq/interpreters/python/python.h"

// What follows `prefix` in `text`, or NULL.
static const char *after(const char *text, const char *prefix) {
    for (; *prefix; text++, prefix++)
        if (*text != *prefix) return NULL;
    return text;
}

static bool equals(const char *text, const char *other) { return after(text, other) && after(other, text); }

static bool is_digit(char character) { return character >= '0' && character <= '9'; }

// As in /usr/lib/python3.11/, /usr/include/python3.13t/ and /usr/lib/python311.zip/.
static bool starts_with_own_folder(const char *path) {
    static const char *const parents[] = {"/lib/python3", "/lib64/python3", "/include/python3"};
    for (size_t i = 0; i < sizeof parents / sizeof *parents; i++) {
        const char *version = after(path, parents[i]);
        if (version && is_digit(version[*version == '.'])) return true;
    }
    return false;
}

// The launcher, and the libraries that do the work of the standard library's modules.
static bool is_helper(const char *name) {
    static const char *const helpers[] = {
        "python3", "libpython3", "libbz2.",   "libcrypto.", "libedit.",     "libexpat.",
        "libffi.", "liblzma.",   "libmpdec.", "libncurses", "libreadline.", "libsqlite3.",
        "libssl.", "libtinfo",   "libuuid.",  "libz.",      "libz-ng.",     "libzstd."};
    for (size_t i = 0; i < sizeof helpers / sizeof *helpers; i++)
        if (after(name, helpers[i])) return true;
    return false;
}

// dataclasses and namedtuple compile their methods from text.
static bool is_generated(const char *path, const char *function) {
    return equals(path, "<string>") && (after(function, "__create_fn__") || equals(function, "<lambda>"));
}

bool python_is_importer(const char *path) { return after(path, "<frozen importlib._bootstrap"); }

bool python_is_runtime(const char *path, const char *function) {
    bool is_inside = false;
    const char *name = path;
    for (const char *rest = path; *rest; rest++) {
        if (*rest != '/') continue;
        name = rest + 1;
        is_inside |= starts_with_own_folder(rest);
        if (after(rest, "/site-packages/") || after(rest, "/dist-packages/")) return false;
    }
    return is_inside ||
           (function ? after(path, "<frozen ") || is_generated(path, function) : is_helper(name));
}
