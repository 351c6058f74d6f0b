#include "memq/interpreters/interpreter.h"

extern const struct interpreter python_interpreter;

const struct interpreter *const interpreters[INTERPRETER_COUNT] = {[INTERPRETER_PYTHON] =
                                                                       &python_interpreter};
