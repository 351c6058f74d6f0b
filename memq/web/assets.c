#include "memq/web/assets.h"

#include <stdlib.h>
#include <string.h>

#include "memq/client/files.h"
#include "memq/client/memory.h"

// clang-format off
#define EMBED(symbol, name)                              \
    extern const char(symbol)[];                         \
    __asm__(".pushsection .rodata\n"                     \
            #symbol ":\n"                                \
            ".incbin \"" MEMQ_WEB_BUILT "/" name "\"\n"  \
            ".byte 0\n"                                  \
            ".popsection")
// clang-format on

EMBED(index_html, "index.html");
EMBED(app_css, "app.css");
EMBED(app_js, "app.js");
EMBED(report_html, "report.html");

static const struct asset {
    const char *name, *type, *text;
} assets[] = {
    {"index.html", "text/html; charset=utf-8", index_html},
    {"app.css", "text/css; charset=utf-8", app_css},
    {"app.js", "text/javascript; charset=utf-8", app_js},
    {"report.html", NULL, report_html},
    {0},
};

static const struct asset *find(const char *name) {
    const struct asset *asset = assets;
    while (asset->name && strcmp(asset->name, name) != 0) asset++;
    return asset;
}

const char *asset_type(const char *name) { return find(name)->type; }

char *asset_text(const char *name, struct picoql_error *error) {
    const char *folder = getenv("MEMQ_WEB_ASSETS");
    if (!folder || !*folder) return new_text("%s", find(name)->text);
    char *path = new_text("%s/%s", folder, name);
    char *text = read_text(path, error);
    free(path);
    return text;
}
