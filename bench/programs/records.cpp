// records FILE COUNT: parses that many lines of JSON, indexes their words with the STL, and writes the
// commonest ones back as JSON.
#include <algorithm>
#include <fstream>
#include <iostream>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

struct Record {
    int id;
    std::string tag;
    std::vector<std::string> words;
};

using Records = std::vector<std::shared_ptr<Record>>;

static Records read(const char *path, size_t count) {
    Records records;
    std::ifstream file(path);
    for (std::string line; records.size() < count && std::getline(file, line);) {
        auto json = nlohmann::json::parse(line);
        records.push_back(std::make_shared<Record>(Record{json["id"], json["tag"], json["words"]}));
    }
    return records;
}

static nlohmann::json summarize(const Records &records) {
    std::unordered_map<std::string, std::vector<int>> postings;
    std::map<std::string, std::set<std::string>> words_by_tag;
    for (const auto &record : records) {
        for (const auto &word : record->words) postings[word].push_back(record->id);
        words_by_tag[record->tag].insert(record->words.begin(), record->words.end());
    }
    std::vector<std::pair<size_t, std::string>> ranking;
    ranking.reserve(postings.size());
    for (const auto &[word, ids] : postings) ranking.emplace_back(ids.size(), word);
    std::sort(ranking.rbegin(), ranking.rend());
    ranking.resize(std::min<size_t>(ranking.size(), 1000));
    nlohmann::json summary;
    for (const auto &[count, word] : ranking) summary[word] = {count, words_by_tag[word].size()};
    return summary;
}

int main(int count, char **arguments) try {
    if (count != 3) return 2;
    std::cout << summarize(read(arguments[1], std::stoul(arguments[2]))) << '\n';
    return 0;
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
