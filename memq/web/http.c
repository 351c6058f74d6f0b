#include "memq/web/http.h"

#include <errno.h>
#include <microhttpd.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <unistd.h>

#include "memq/client/memory.h"
#include "memq/web/assets.h"
#include "memq/web/values.h"

// A connection may need one to the program's server, which takes 64.
enum { MAX_BODY_MIB = 4, MAX_BODY_BYTES = MAX_BODY_MIB << 20, MAX_CONNECTIONS = 48, IDLE_SECONDS = 60 };

static const struct {
    const char *name, *value;
} common_headers[] = {
    // The editor writes style elements. With nothing else allowed, a style has nowhere to send data.
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src data: blob:; "
     "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
    {"Cache-Control", "no-store"},
    {"Cross-Origin-Opener-Policy", "same-origin"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "no-referrer"},
    {"X-Content-Type-Options", "nosniff"},
};

// One that was admitted, while its body arrives.
struct request {
    const struct api_route *route;  // NULL for an asset.
    char *body;
    size_t size;
};

// Takes over `body`.
static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, const char *type,
                               char *body, size_t size) {
    struct MHD_Response *response =
        allocated(MHD_create_response_from_buffer(size, body, MHD_RESPMEM_MUST_FREE));
    // Rather than answer without a header that protects the page, MHD_NO closes the connection.
    enum MHD_Result result = MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    for (size_t i = 0; result == MHD_YES && i < COUNT_OF(common_headers); i++)
        result = MHD_add_response_header(response, common_headers[i].name, common_headers[i].value);
    if (result == MHD_YES) result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned status,
                              const struct picoql_error *error) {
    json_t *json = error_to_json(error);
    char *body = allocated(json_dumps(json, JSON_COMPACT));
    json_decref(json);
    return respond(connection, status, "application/json", body, strlen(body));
}

static unsigned status_of(const struct picoql_error *error) {
    switch (error->kind) {
    case PICOQL_ERROR_PROTOCOL: return MHD_HTTP_BAD_REQUEST;
    case PICOQL_ERROR_BAD_FILE: return MHD_HTTP_NOT_FOUND;
    case PICOQL_ERROR_FAILED: return MHD_HTTP_CONFLICT;
    case PICOQL_ERROR_GONE: return MHD_HTTP_SERVICE_UNAVAILABLE;
    case PICOQL_ERROR_TIMEOUT: return MHD_HTTP_GATEWAY_TIMEOUT;
    default: return 422;  // Unprocessable; its macro differs between versions.
    }
}

static const char *header(struct MHD_Connection *connection, const char *name) {
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static const char *asset_name(const char *url) {
    return strcmp(url, "/") == 0 ? "index.html" : url + (*url == '/');
}

// Scripts and styles hold no data, and a page cannot send a header with its request for them.
static bool is_allowed(const struct http_server *server, struct MHD_Connection *connection, const char *url,
                       struct picoql_error *error) {
    if (!access_check_site(header(connection, MHD_HTTP_HEADER_HOST),
                           header(connection, MHD_HTTP_HEADER_ORIGIN), error))
        return false;
    const char *name = asset_name(url);
    if (strcmp(name, "index.html") == 0)
        return access_check_token(
            &server->token, MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "token"), error);
    return asset_type(name) || access_check_token(&server->token, header(connection, "X-Memq-Token"), error);
}

// Judges a request by its headers, before any of its body is read. Returns an HTTP status.
static unsigned admit(const struct http_server *server, struct MHD_Connection *connection, const char *url,
                      const char *method, struct picoql_error *error) {
    if (!is_allowed(server, connection, url, error)) return MHD_HTTP_FORBIDDEN;
    const struct api_route *route = api_find(url);
    const char *expected = route ? route->method : MHD_HTTP_METHOD_GET;
    const char *length = header(connection, MHD_HTTP_HEADER_CONTENT_LENGTH);
    if (!route && !asset_type(asset_name(url))) {
        picoql_fail(error, PICOQL_ERROR_PROTOCOL, "there is nothing at %s", url);
        return MHD_HTTP_NOT_FOUND;
    }
    if (strcmp(method, expected) != 0) {
        picoql_fail(error, PICOQL_ERROR_PROTOCOL, "%s takes %s", url, expected);
        return MHD_HTTP_METHOD_NOT_ALLOWED;
    }
    if (header(connection, MHD_HTTP_HEADER_TRANSFER_ENCODING)) {
        picoql_fail(error, PICOQL_ERROR_PROTOCOL, "a body needs a Content-Length");
        return MHD_HTTP_LENGTH_REQUIRED;
    }
    if (length && strtoull(length, NULL, 10) > MAX_BODY_BYTES) {
        picoql_fail(error, PICOQL_ERROR_LIMIT, "the request is larger than the limit of %d MiB",
                    MAX_BODY_MIB);
        return 413;  // Too large; its macro differs between versions.
    }
    return MHD_HTTP_OK;
}

static enum MHD_Result add_argument(void *arguments, enum MHD_ValueKind kind, const char *name,
                                    const char *value) {
    (void)kind;
    json_object_set_new(arguments, name, json_string(value));
    return MHD_YES;
}

static json_t *read_arguments(struct MHD_Connection *connection, const struct request *request,
                              struct picoql_error *error) {
    if (!request->size) {
        json_t *arguments = allocated(json_object());
        MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_argument, arguments);
        return arguments;
    }
    json_error_t fault;
    json_t *arguments = json_loadb(request->body, request->size, JSON_ALLOW_NUL, &fault);
    if (!arguments) picoql_fail(error, PICOQL_ERROR_PROTOCOL, "the request is not JSON: %s", fault.text);
    return arguments;
}

// The whole answer is made before any is sent, so that a slow browser holds nothing up.
static enum MHD_Result answer_call(const struct http_server *server, struct MHD_Connection *connection,
                                   const struct request *request) {
    const union MHD_ConnectionInfo *info =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD);
    if (!info) return MHD_NO;
    struct picoql_error error;
    char *body;
    size_t size;
    struct api_call call = {
        .api = &server->api,
        .arguments = read_arguments(connection, request, &error),
        .socket = info->connect_fd,
        .out = allocated(open_memstream(&body, &size)),
    };
    bool ok = call.arguments && request->route->answer(&call, &error);
    json_decref(call.arguments);
    if (ferror(call.out) | fclose(call.out))
        ok = picoql_fail(&error, PICOQL_ERROR_LIMIT, "memq web is out of memory");
    if (ok) return respond(connection, MHD_HTTP_OK, request->route->media_type, body, size);
    free(body);
    return refuse(connection, status_of(&error), &error);
}

static enum MHD_Result answer_asset(struct MHD_Connection *connection, const char *name) {
    struct picoql_error error;
    char *text = asset_text(name, &error);
    if (!text) return refuse(connection, MHD_HTTP_NOT_FOUND, &error);
    return respond(connection, MHD_HTTP_OK, asset_type(name), text, strlen(text));
}

// Called once for the headers, once for each piece of the body, and once at its end.
static enum MHD_Result on_request(void *server, struct MHD_Connection *connection, const char *url,
                                  const char *method, const char *version, const char *piece,
                                  size_t *piece_size, void **state) {
    (void)version;
    struct request *request = *state;
    if (!request) {
        struct picoql_error error;
        unsigned status = admit(server, connection, url, method, &error);
        if (status != MHD_HTTP_OK) return refuse(connection, status, &error);
        *state = request = new_array(1, sizeof *request);
        request->route = api_find(url);
        return MHD_YES;
    }
    if (!*piece_size)
        return request->route ? answer_call(server, connection, request)
                              : answer_asset(connection, asset_name(url));
    request->body = allocated(realloc(request->body, request->size + *piece_size));
    memcpy(request->body + request->size, piece, *piece_size);
    request->size += *piece_size;
    *piece_size = 0;
    return MHD_YES;
}

static void on_completed(void *unused, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode why) {
    (void)unused, (void)connection, (void)why;
    struct request *request = *state;
    if (request) free(request->body);
    free(request);
}

// libmicrohttpd could listen by itself, but would not say why it failed.
static int listen_on_loopback(uint16_t *port, struct picoql_error *error) {
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(*port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener >= 0 && setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, SOMAXCONN) == 0 &&
        getsockname(listener, (struct sockaddr *)&address, &size) == 0) {
        *port = ntohs(address.sin_port);
        return listener;
    }
    picoql_fail(error, PICOQL_ERROR_FAILED, "cannot listen on 127.0.0.1:%u: %s", *port, strerror(errno));
    if (listener >= 0) close(listener);
    return -1;
}

bool http_start(struct http_server *server, struct picoql_error *error) {
    if (!token_generate(&server->token, error)) return false;
    int listener = listen_on_loopback(&server->port, error);
    if (listener < 0) return false;
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, NULL},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)on_completed, NULL},
        {MHD_OPTION_END, 0, NULL},
    };
    server->daemon =
        MHD_start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, 0, NULL,
                         NULL, on_request, server, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    return server->daemon || picoql_fail(error, PICOQL_ERROR_FAILED, "libmicrohttpd could not start");
}

void http_stop(struct http_server *server) { MHD_stop_daemon(server->daemon); }
