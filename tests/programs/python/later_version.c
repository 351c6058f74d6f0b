// Has the symbols of a Python that memq does not know. Its loop would crash whoever took the argument for a
// thread.
#include <stdlib.h>

const unsigned long Py_Version = 0x036300f0;
void *volatile object;

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
__attribute__((noinline)) void _PyEval_EvalFrameDefault(size_t size) { object = malloc(size); }

int main(void) { _PyEval_EvalFrameDefault(24); }
