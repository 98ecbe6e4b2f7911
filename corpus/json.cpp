// Builds, prints, parses, converts and patches JSON documents, and throws through all of those.
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstdint>
#include <iostream>

using nlohmann::json;

namespace {

struct Order {
  int id;
  std::string item;
  double price;
  std::vector<int> parts;
  std::map<std::string, bool> options;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Order, id, item, price, parts, options)

int random_below(int limit) {
  static std::uint64_t seed = 42;
  seed = seed * 48271 % 2147483647;
  return static_cast<int>(seed % limit);
}

std::vector<Order> generate(int count) {
  std::vector<Order> orders;
  for (int id = 0; id < count; id++) {
    Order order{id, "caf\xc3\xa9 \"" + std::to_string(random_below(500)) + "\"\n", random_below(100000) / 64.0, {}, {}};
    order.parts.resize(random_below(8));
    std::generate(order.parts.begin(), order.parts.end(), [] { return random_below(140000) - 70000; });
    order.options["gift"] = random_below(2);
    orders.push_back(std::move(order));
  }
  return orders;
}

template <class Bytes> void report(const char *name, const Bytes &bytes, bool round_trips) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (unsigned char byte : bytes) hash = (hash ^ byte) * 0x100000001b3;
  std::cout << name << ": " << bytes.size() << " bytes, hash " << hash << (round_trips ? ", right\n" : ", WRONG\n");
}

// Damages a small document at random places, and counts what reading it throws.
void count_errors(const std::string &text) {
  std::map<int, int> counts;
  for (int i = 0; i < 4000; i++) {
    std::string damaged = text;
    int place = random_below(static_cast<int>(text.size()));
    damaged[place] = "{}[]\",:x1 "[random_below(10)];
    try {
      json::parse(damaged).get<std::vector<Order>>();
      counts[0]++;
    } catch (const json::exception &error) {
      counts[error.id]++;
    }
  }
  for (auto [id, count] : counts) std::cout << "error " << id << ": " << count << " times\n";
}

} // namespace

int main() {
  const json document = generate(6000);
  const std::string text = document.dump(2, ' ', true);
  report("text", text, json::parse(text) == document);
  const auto cbor = json::to_cbor(document), msgpack = json::to_msgpack(document);
  report("cbor", cbor, json::from_cbor(cbor) == document);
  report("msgpack", msgpack, json::from_msgpack(msgpack) == document);

  auto orders = document.get<std::vector<Order>>();
  std::stable_sort(orders.begin(), orders.end(), [](const Order &a, const Order &b) { return a.price < b.price; });
  const json sorted = orders, patch = json::diff(document, sorted);
  report("patch", patch.dump(), document.patch(patch) == sorted);
  std::cout << sorted.back().flatten() << '\n';

  count_errors(json(generate(3)).dump());
  try {
    std::cout << document.at("/5/parts/99"_json_pointer);
  } catch (const std::exception &error) {
    std::cout << error.what() << '\n';
  }
}
