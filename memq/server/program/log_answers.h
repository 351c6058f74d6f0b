// What the tool asks in order to write its log.
#pragma once

#include "memq/server/program/link.h"
#include "picoql/server.h"

// Answers LINK_FRAMES.
void log_answer_frames(const struct link_request *request);

// Answers LINK_ROWS.
void log_answer_rows(struct picoql_server *server, const struct received *received);
void log_answer_printed(struct picoql_server *server, const struct received *received);
