// The standard library, virtual dispatch and exceptions: an interpreter of expressions, a route
// finder and an index of words. Prints the same on every run; the argument scales the work.

#include <algorithm>
#include <cstdint>
#include <deque>
#include <functional>
#include <iomanip>
#include <iostream>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <queue>
#include <random>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

namespace {

std::mt19937 generator;
unsigned below(std::size_t bound) { return static_cast<unsigned>(generator() % bound); }

using Variables = std::unordered_map<std::string, std::int64_t>;

// Counts its instances, to show that unwinding runs each destructor once.
struct Tracked {
    static inline int alive = 0;
    Tracked() { ++alive; }
    Tracked(const Tracked &) = delete;
    virtual ~Tracked() { --alive; }
};

struct Expression : virtual Tracked {
    virtual std::int64_t evaluate(const Variables &) const = 0;
};

struct Printable : virtual Tracked {
    virtual void print(std::ostream &) const = 0;
};

struct Number final : Expression {
    std::int64_t value;
    explicit Number(std::int64_t value) : value(value) {}
    std::int64_t evaluate(const Variables &) const override { return value; }
};

struct Variable final : Printable, Expression {
    std::string name;
    explicit Variable(std::string name) : name(std::move(name)) {}
    std::int64_t evaluate(const Variables &variables) const override { return variables.at(name); }
    void print(std::ostream &out) const override { out << std::quoted(name); }
};

struct Binary final : Expression {
    using Operation = std::function<std::int64_t(std::int64_t, std::int64_t)>;
    Operation operation;
    std::unique_ptr<Expression> left, right;
    std::int64_t evaluate(const Variables &variables) const override {
        auto first = left->evaluate(variables);
        return operation(first, right->evaluate(variables)) % 1000003;
    }
};

struct SyntaxError : std::runtime_error {
    std::streamoff position;
    explicit SyntaxError(std::streamoff position) : runtime_error("syntax"), position(position) {}
};

// Prefix notation, such as `+ x * 2 y`.
std::unique_ptr<Expression> parse(std::istream &in) {
    static const std::map<std::string, Binary::Operation> operations{
        {"+", std::plus<>()},
        {"-", std::minus<>()},
        {"*", std::multiplies<>()},
        {"/", [](auto a, auto b) { return b ? a / b : throw std::domain_error("division"); }},
    };
    std::string word;
    if (!(in >> word) || word == "?") throw SyntaxError(in.tellg());
    if (auto found = operations.find(word); found != operations.end()) {
        auto node = std::make_unique<Binary>();
        node->operation = found->second;
        node->left = parse(in);
        node->right = parse(in);
        return node;
    }
    if (word[0] <= '9') return std::make_unique<Number>(std::stoll(word));
    return std::make_unique<Variable>(word);
}

void write_expression(std::ostream &out, unsigned depth) {
    if (depth) {
        out << "+-*/"[below(4)] << ' ';
        write_expression(out, depth - 1);
        write_expression(out, below(depth));
    } else if (unsigned kind = below(100); kind < 60) {
        out << below(50) << ' ';
    } else {
        out << (kind == 99 ? "?" : kind == 98 ? "unbound" : kind % 2 ? "x" : "a_name_too_long_to_be_inline") << ' ';
    }
}

std::variant<std::int64_t, std::string> interpret(std::istream &in, std::ostream &names) {
    try {
        auto expression = parse(in);
        if (auto *printable = dynamic_cast<Printable *>(expression.get())) printable->print(names);
        std::int64_t sum = 0;
        try {
            for (int x = 1; x <= 20; ++x) sum += expression->evaluate({{"x", x}, {"a_name_too_long_to_be_inline", -x}});
        } catch (const std::out_of_range &) {
            std::throw_with_nested(std::invalid_argument("unbound"));
        }
        return sum;
    } catch (const SyntaxError &error) {
        return error.what() + std::string(error.position < 20 ? " early" : " late");
    } catch (const std::logic_error &error) {
        try {
            std::rethrow_if_nested(error);
        } catch (...) {
            return std::string("nested ") + error.what();
        }
        return error.what();
    }
}

void expressions() {
    std::uint64_t hash = 0;
    std::map<std::string, int> failures;
    std::ostringstream names;
    for (int i = 0; i < 2000; ++i) {
        std::stringstream text;
        write_expression(text, below(7));
        std::visit(
            [&](const auto &result) {
                if constexpr (std::is_integral_v<std::decay_t<decltype(result)>>)
                    hash = hash * 31 + static_cast<std::uint64_t>(result);
                else
                    ++failures[result];
            },
            interpret(text, names));
    }
    std::cout << "expressions " << std::hex << hash << std::dec << ", alive " << Tracked::alive
              << ", names " << names.str().size() << '\n';
    for (const auto &[why, count] : failures) std::cout << std::setw(20) << why << ' ' << count << '\n';
}

void routes() {
    using Edge = std::pair<unsigned, unsigned>;
    std::vector<std::vector<Edge>> graph(20000);
    for (auto &edges : graph)
        std::generate_n(std::back_inserter(edges), 4, [&] { return Edge{1 + below(99), below(graph.size())}; });

    std::vector<std::optional<unsigned>> distances(graph.size());
    std::priority_queue<Edge, std::deque<Edge>, std::greater<>> frontier;
    for (frontier.emplace(0, 0); !frontier.empty();) {
        auto [distance, node] = frontier.top();
        frontier.pop();
        if (distances[node]) continue;
        distances[node] = distance;
        for (auto [length, next] : graph[node]) frontier.emplace(distance + length, next);
    }
    std::erase(distances, std::nullopt);
    std::ranges::sort(distances);
    double sum = std::accumulate(distances.begin(), distances.end(), 0.0, [](double s, auto d) { return s + *d; });
    std::cout << "routes " << distances.size() << ", median " << *distances[distances.size() / 2]
              << ", mean " << std::setprecision(12) << sum / static_cast<double>(distances.size()) << '\n';
}

void words() {
    std::unordered_map<std::string, std::shared_ptr<std::set<int>>> pages;
    for (int i = 0; i < 40000; ++i) {
        std::string word(2 + below(4), ' ');
        for (char &letter : word) letter = static_cast<char>('a' + below(6));
        auto &entry = pages[word];
        if (!entry) entry = std::make_shared<std::set<int>>();
        entry->insert(i / 100);
    }
    std::vector<std::pair<std::string, std::shared_ptr<std::set<int>>>> ranked(pages.begin(), pages.end());
    std::ranges::sort(ranked);
    std::ranges::stable_sort(ranked, std::greater<>(), [](const auto &entry) { return entry.second->size(); });
    std::vector<int> shared;
    std::ranges::set_intersection(*ranked[0].second, *ranked[1].second, std::back_inserter(shared));
    std::cout << "words " << ranked.size() << ", " << ranked[0].first << " and " << ranked[1].first
              << " share " << shared.size() << ", owners " << ranked.back().second.use_count() << '\n';
}

} // namespace

int main(int argc, char **argv) {
    for (int rounds = argc > 1 ? std::stoi(argv[1]) : 1; rounds > 0; --rounds) {
        expressions();
        routes();
        words();
    }
}
