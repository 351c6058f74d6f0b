#include "memq/symbols/names/names.h"

#include <ctype.h>
#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

#include "memq/common/array.h"
#include "memq/symbols/base/pools.h"

#define DIGITS "0123456789"

// Removes the text from `start` up to `end` from their string.
static void cut(char *start, const char *end) { memmove(start, end, strlen(end) + 1); }

static void decode_z(char *text) {
    static const char codes[] = "acdhpsuADLPRSZ";
    static const char meanings[] = "*:.-+ _@$(%)/Z";
    for (; *text; text++) {
        const char *code = text[0] == 'Z' && text[1] ? strchr(codes, text[1]) : NULL;
        if (!code) continue;
        cut(text, text + 1);
        *text = meanings[code - codes];
    }
}

// Valgrind names a replacement _vgr, five digits, ZU or ZZ, _LIBRARY and _FUNCTION; a wrapper has _vgw.
// LIBRARY has no underscore. After ZZ, FUNCTION is Z-encoded. See pub_tool_redir.h.
static void unwrap_replacement(char *symbol) {
    if (!starts_with(symbol, "_vgr") && !starts_with(symbol, "_vgw")) return;
    const char *tag = symbol + strlen("_vgr");
    tag += strspn(tag, DIGITS);
    bool is_encoded = starts_with(tag, "ZZ_");
    const char *function = is_encoded || starts_with(tag, "ZU_") ? strchr(tag + strlen("ZU_"), '_') : NULL;
    if (!function || !function[1]) return;
    cut(symbol, function + 1);
    if (is_encoded) decode_z(symbol);
    *strchrnul(symbol, '@') = '\0';
}

static char *plain_symbol(const char *symbol, size_t length) {
    char *plain = strndup(symbol, length);
    if (!plain) return NULL;
    unwrap_replacement(plain);
    if (starts_with(plain, "__GI_")) cut(plain, plain + strlen("__GI_"));  // glibc's internal alias
    return plain;
}

// Whether `text`, which follows a dot, is a compiler's mark on a copy or on a renamed static. A number
// after another dot is part of the name, as in main._omp_fn.1.
static bool is_suffix(const char *text, bool is_first) {
    static const char *const words[] = {"constprop", "isra", "part",   "cold",   "lto_priv",    "localalias",
                                        "clone",     "llvm", "__uniq", "__part", "specialized", "argprom"};
    if (isdigit((unsigned char)text[0])) return is_first && text[strspn(text, DIGITS)] == '\0';
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (!starts_with(text, words[i])) continue;
        const char *rest = text + strlen(words[i]);
        if (rest[0] == '\0' || (rest[0] == '.' && isdigit((unsigned char)rest[1]))) return true;
    }
    return false;
}

static char *drop_suffixes(char *symbol) {
    for (char *dot = symbol; dot && (dot = strchr(dot, '.')); dot++) {
        if (dot == symbol || !is_suffix(dot + 1, dot == strchr(symbol, '.'))) continue;
        *dot = '\0';
        break;
    }
    return symbol;
}

bool is_mangled(const char *symbol) { return starts_with(symbol, "_Z") || starts_with(symbol, "_R"); }

static void ignore_text(const char *text, size_t length, void *context) {
    (void)text, (void)length, (void)context;
}

bool is_rust_symbol(const char *symbol) {
    return rust_demangle_callback(symbol, DMGL_NO_OPTS, ignore_text, NULL);
}

// gfortran calls `bump` of the module `tally` __tally_MOD_bump.
static void decode_fortran(char *symbol) {
    if (!starts_with(symbol, "__") || !islower((unsigned char)symbol[2])) return;
    char *separator = strstr(symbol, "_MOD_");
    if (!separator || !separator[strlen("_MOD_")]) return;
    separator[0] = separator[1] = ':';
    cut(separator + strlen("::"), separator + strlen("_MOD_"));
    cut(symbol, symbol + strlen("__"));
}

// Takes `symbol`. Rust goes first, since its older symbols are valid C++ ones too.
static char *demangle(char *symbol, int options) {
    if (symbol) decode_fortran(symbol);
    if (!symbol || !is_mangled(symbol)) return symbol;
    char *text = rust_demangle(symbol, DMGL_NO_OPTS);
    if (!text) text = cplus_demangle_v3(symbol, options);
    if (!text) return symbol;
    free(symbol);
    return text;
}

static char *drop_abi_tags(char *name) {
    for (char *tag = name, *end; tag && (tag = strstr(tag, "[abi:")) && (end = strchr(tag, ']'));)
        cut(tag, end + 1);
    return name;
}

static void drop_parameter_list(char *name) {
    int depth = 0;
    for (char *at = strrchr(name, ')'); at && at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (depth > 0) continue;
        *at = '\0';
        return;
    }
}

char *function_name(const char *symbol, size_t length) {
    char *name = drop_abi_tags(demangle(drop_suffixes(plain_symbol(symbol, length)), DMGL_NO_OPTS));
    // The demangler always gives the target of a thunk its parameters.
    if (name && starts_with(symbol, "_ZT") && strstr(name, " thunk to ")) drop_parameter_list(name);
    return name;
}

char *function_signature(const char *symbol, size_t length) {
    return demangle(plain_symbol(symbol, length), DMGL_PARAMS | DMGL_ANSI);
}

char *variable_name(const char *symbol, size_t length, bool is_local) {
    char *name = drop_suffixes(strndup(symbol, length));
    if (!name || is_mangled(name) || (starts_with(name, "__") && strstr(name, "_MOD_")))
        return drop_abi_tags(demangle(name, DMGL_NO_OPTS));
    char *dot = strchr(name, '.');
    if (dot && dot > name && isdigit((unsigned char)dot[1]))
        *dot = '\0';  // as in gfortran's options.6.0
    else if (is_local && dot && dot > name && dot[1])
        cut(name, dot + 1);
    return drop_suffixes(name);
}
