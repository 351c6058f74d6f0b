// The parts of python_interpreter; interpreter.h says what each does.
#pragma once

#include "memq/interpreters/interpreter.h"

bool python_is_runtime(const char *path, const char *function);
bool python_is_importer(const char *path);

struct interpreter_object python_find_object(const struct interpreter_build *build, const uint64_t *head,
                                             uint64_t size, const struct interpreter_memory *memory);
bool python_begins_object(const struct interpreter_build *build, const uint64_t *head, uint64_t size,
                          uint64_t offset, const struct interpreter_memory *globals);

struct interpreter_frame python_innermost(const struct interpreter_build *build, uint64_t thread);
struct interpreter_frame python_caller(const struct interpreter_build *build, uint64_t frame);
bool python_begins_loop(const struct interpreter_build *build, uint64_t frame);
uint64_t python_identify_code(const struct interpreter_build *build, uint64_t frame);
void python_describe(const struct interpreter_build *build, uint64_t frame,
                     struct interpreter_function *function);
void python_find_line(const struct interpreter_build *build, struct interpreter_frame frame,
                      struct interpreter_line *line);
