// Applies the Memcheck:Leak entries of suppression files. Each site is matched once, when it first allocates,
// since the server judges leaks while the tool may be waiting.
#pragma once

// After the options.
void leak_suppressions_init(void);
