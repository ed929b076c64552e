/* A plugin with a deliberately wrong pass: it turns `lshr` by a constant into `ashr`. */

#include <lapidary.h>
#include <string.h>

static void run(const LapidaryApi *api, void *state) {
  for (LapidaryBlock block = api->entry_block(0, 0); block; block = api->next_block(block)) {
    for (LapidaryOp op = api->first_op(block), next; op; op = next) {
      int64_t distance;
      next = api->next_op(op);
      if (strcmp(api->op_name(op), "lshr") || !api->as_integer(api->operand(op, 1), &distance))
        continue;
      LapidaryValue operands[] = {api->operand(op, 0), api->operand(op, 1)};
      LapidaryOp shift = api->insert(op, "ashr", api->type_of(operands[0]), operands, 2);
      api->replace_uses(api->result(op, 0), api->result(shift, 0));
      api->erase(op);
    }
  }
}

const LapidaryPlugin *lapidary_plugin(void) {
  static const LapidaryPass pass = {
      .name = "wrong-shift",
      .description = "Fills with the sign where it should fill with zeros.",
      .extension_point = "after-inlining",
      .flags = LAPIDARY_PASS_THREAD_SAFE,
      .run = run,
  };
  static const LapidaryPlugin plugin = {
      .abi_version = LAPIDARY_ABI_VERSION,
      .api_size = sizeof(LapidaryApi),
      .name = "wrong",
      .passes = &pass,
      .pass_count = 1,
  };
  return &plugin;
}
