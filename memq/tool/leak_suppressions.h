// Applies the Memcheck:Leak entries of suppression files. Each site is matched once, when it first allocates,
// since the server judges leaks while the tool may be waiting.
#ifndef MEMQ_TOOL_LEAK_SUPPRESSIONS_H
#define MEMQ_TOOL_LEAK_SUPPRESSIONS_H

// After the options.
void leak_suppressions_init(void);

#endif
