// The built pages: those compiled in, or those in the folder $MEMQ_WEB_ASSETS, read anew each time.
#pragma once

#include "picoql/error.h"

// The media type of an asset that is served; NULL for any other name.
const char *asset_type(const char *name);

// The caller frees the text.
char *asset_text(const char *name, struct picoql_error *error);
