#include "memq/web/access.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>

#include "memq/client/messages.h"

bool token_generate(struct token *token, struct picoql_error *error) {
    uint64_t bits[2];
    if (getentropy(bits, sizeof bits) != 0) return fail_on_file(error, "get", "random bytes");
    snprintf(token->text, sizeof token->text, "%016" PRIx64 "%016" PRIx64, bits[0], bits[1]);
    return true;
}

// Takes the same time wherever the two differ.
static bool token_matches(const struct token *token, const char *given) {
    if (!given || strlen(given) != strlen(token->text)) return false;
    volatile unsigned char difference = 0;
    for (size_t i = 0; given[i]; i++) difference |= given[i] ^ token->text[i];
    return !difference;
}

bool access_check_token(const struct token *token, const char *given, struct picoql_error *error) {
    return token_matches(token, given) ||
           picoql_fail(error, PICOQL_ERROR_DENIED,
                       "the token is missing or wrong; use the address that memq web printed");
}

// Any port will do, since a tunnel may have another than the server's.
bool access_check_site(const char *host, const char *origin, struct picoql_error *error) {
    static const char scheme[] = "http://";
    if (!host || fnmatch("@(127.0.0.1|localhost)?(:+([0-9]))", host, FNM_EXTMATCH) != 0)
        return picoql_fail(error, PICOQL_ERROR_DENIED, "the Host must be 127.0.0.1 or localhost");
    if (origin &&
        (strncmp(origin, scheme, strlen(scheme)) != 0 || strcmp(origin + strlen(scheme), host) != 0))
        return picoql_fail(error, PICOQL_ERROR_DENIED, "the request comes from another Origin");
    return true;
}
