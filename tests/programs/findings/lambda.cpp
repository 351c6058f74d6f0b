// Optimised, all its work is inlined into a function of the standard library.
#include <thread>
#include <vector>

int main() {
    std::thread([] {
        std::vector<long> numbers;
        numbers.reserve(1000000);
        asm volatile("" : : "r"(numbers.data()) : "memory");
    }).join();
}
