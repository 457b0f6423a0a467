#include "core/error.h"
#include "drivers/toolchain/linked_toolchain.h"
#include "oracles/ops/complex_ops.h"
#include "oracles/ops/ops.h"

#include <gmock/gmock.h>

namespace ulpscope {
namespace {

TEST(Dialect, EveryOpHasARow) {
  std::vector<Op> ops = allOps();
  std::erase_if(ops, std::not_fn(&Op::isMath));
  EXPECT_THAT(namesOf(ops), testing::UnorderedElementsAreArray(linkedOpsOf("math")));
}

TEST(Dialect, EveryComplexOpThatComputesHasARow) {
  std::vector<std::string> names{"bitcast", "constant", "create", "eq", "im", "neq", "re"};
  for (const Op &op : complexOps())
    if (!op.isNamedFunction())
      names.push_back(op.complex->name);
  EXPECT_THAT(names, testing::UnorderedElementsAreArray(linkedOpsOf("complex")));
}

} // namespace
} // namespace ulpscope
