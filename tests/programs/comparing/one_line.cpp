// Three kinds of allocation on one line, two of them deep in the standard library when unoptimised.
#include <map>
#include <vector>

int *plain;
std::vector<long> numbers;
std::map<int, int> pairs;

int main() { plain = new int, numbers.push_back(1), pairs[1] = 2; }
