// Turns symbols into the names that people know. Each function takes a symbol's first `length` bytes, and
// returns a string from malloc, or NULL when memory runs out.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// `shop::Cart::fill` for _ZN4shop4Cart4fillEi.isra.0, and `malloc` for Valgrind's replacement of it.
char *function_name(const char *symbol, size_t length);

// `shop::Cart::fill(int) [clone .isra.0]` for the same.
char *function_signature(const char *symbol, size_t length);

// `count` for a function's static, which GCC calls count.0 and Clang main.count.
char *variable_name(const char *symbol, size_t length, bool is_local);

bool is_mangled(const char *symbol);
bool is_rust_symbol(const char *symbol);
