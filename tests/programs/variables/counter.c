// A library whose thread-local block is made on first use.
static __thread volatile int plugin_local;
static volatile int plugin_global;

void count_up(int times) {
    for (int i = 0; i < times; i++) plugin_local = plugin_global;
}
