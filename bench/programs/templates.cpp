// Work for a compiler: the standard library's heavier templates.
#include <future>
#include <iostream>
#include <map>
#include <regex>
#include <string>

int count_words(const std::string &text)
{
    std::map<std::string, int> counts;
    std::regex word("\\w+");
    for (std::sregex_iterator match(text.begin(), text.end(), word), end; match != end; ++match)
        counts[match->str()]++;
    return std::async([&] { return static_cast<int>(counts.size()); }).get();
}
