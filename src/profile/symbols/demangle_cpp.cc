// The one file of C++. LLVM's demangler, which Emscripten ships, cannot be stopped through its C interface, and 200
// bytes can make it print gigabytes. So its source is included here, and a parsed name is measured before it is
// printed.
#include "profile/symbols/demangle_cpp.h"

// In native builds, GNU's C++ library declares this function otherwise than LLVM's. Neither one is used.
#define __cxa_init_primary_exception other_init_primary_exception
#include <exception>
#undef __cxa_init_primary_exception
// Its assertions would end the job.
#define _LIBCXXABI_ASSERT(condition, message) ((void)0)

#include <cstdint>
#include <cxa_demangle.cpp>
#include <utility>

namespace {

using namespace itanium_demangle;

// Adds up the work of printing a name: one for each node, as often as it is referred to, and one for each character.
// It gives up at the limit.
class Meter {
 public:
  explicit Meter(uint64_t max_cost) : limit(max_cost) {}

  bool fits(const Node *name) {
    add(name);
    return cost <= limit;
  }

 private:
  static constexpr int MAX_DEPTH = 256;
  uint64_t limit, cost = 0;
  size_t longest_pack = 1;
  int depth = 0;

  void add(const Node *node) {
    if (depth == MAX_DEPTH) cost = limit + 1;
    if (!node || ++cost > limit) return;
    depth++;
    node->visit([this](auto *specific) { add_node(specific); });
    depth--;
  }

  void add(NodeArray nodes) {
    for (const Node *node : nodes) add(node);
  }

  void add(std::string_view text) { cost += text.size(); }

  // Flags and numbers cost nothing.
  template <typename T, std::enable_if_t<std::is_enum_v<T> || std::is_arithmetic_v<T>, int> = 0>
  void add(T) {}

  template <typename T>
  void add_parts(const T *node) {
    node->match([this](auto... parts) { (add(parts), ...); });
  }

  // An expansion is printed once for each item of the pack that it holds.
  template <typename T>
  void add_expansion(const T *node) {
    uint64_t before = cost;
    size_t outer_pack = std::exchange(longest_pack, 1);
    add_parts(node);
    cost = std::min(before + (cost - before) * longest_pack, limit + 1);
    longest_pack = std::max(longest_pack, outer_pack);
  }

  template <typename T>
  void add_node(const T *node) {
    add_parts(node);
  }
  void add_node(const ParameterPackExpansion *node) { add_expansion(node); }
  void add_node(const SizeofParamPackExpr *node) { add_expansion(node); }
  void add_node(const FoldExpr *node) { add_expansion(node); }
  void add_node(const ForwardTemplateReference *node) { add(node->Ref); }
  void add_node(const ParameterPack *node) {
    node->match([this](NodeArray items) { longest_pack = std::max(longest_pack, items.size()); });
    add_parts(node);
  }
};

}  // namespace

char *tc_demangle_cpp(const char *name, size_t size, size_t max_bytes) {
  // The meter counts all of a pack where one item is printed, so it gets room to spare.
  const uint64_t spare = 4;
  Demangler parser(name, name + size);
  const Node *parsed = parser.parse();
  if (!parsed || !Meter(spare * max_bytes).fits(parsed)) return nullptr;
  OutputBuffer out;
  parsed->print(out);
  bool fits = out.getCurrentPosition() <= max_bytes;
  out += '\0';
  if (fits) return out.getBuffer();
  std::free(out.getBuffer());
  return nullptr;
}
