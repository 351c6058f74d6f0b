// Who may use the server. The token keeps out this machine's other users; Host and Origin keep out other
// sites that are open in the same browser.
#pragma once

#include "picoql/error.h"

struct token {
    char text[33];  // 128 random bits, in hex.
};

bool token_generate(struct token *token, struct picoql_error *error);

// The checks take NULL for what a request lacks, and fail with PICOQL_ERROR_DENIED.
bool access_check_token(const struct token *token, const char *given, struct picoql_error *error);
bool access_check_site(const char *host, const char *origin, struct picoql_error *error);
