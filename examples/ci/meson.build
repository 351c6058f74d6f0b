# meson setup build && meson test -C build --setup=memq --print-errorlogs
project('orders', 'c')

add_test_setup('memq', exe_wrapper: find_program('under-memq'), timeout_multiplier: 20)

test('orders', executable('orders', 'orders.c'), env: {'MEMQ_RULES': 'no_leaks peak_budget max_bytes=100000'})
