/* A plugin whose pass turns multiplications by powers of two into shifts.
 *
 *   cc -shared -fPIC -I crates/lapidary-plugin/include examples/c-plugin/shifts.c -o shifts.so
 *   lapidary opt in.ll --load-plugin shifts.so --passes=mul-to-shl -X shifts:max=4 --stats
 */

#include <lapidary.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  int max_shift;
} Options;

static const char *const statistics[] = {"Multiplications replaced"};

static void replace(const LapidaryApi *api, const Options *options, LapidaryOp op) {
  int64_t factor;
  if (strcmp(api->op_name(op), "mul") != 0 || !api->as_integer(api->operand(op, 1), &factor))
    return;
  if (factor <= 0 || (factor & (factor - 1)) != 0)
    return;
  int distance = __builtin_ctzll((uint64_t)factor);
  if (distance > options->max_shift) {
    api->remark(op, "the factor is too large");
    return;
  }
  LapidaryType type = api->type_of(api->result(op, 0));
  LapidaryValue operands[] = {api->operand(op, 0), api->integer(type, distance)};
  LapidaryOp shift = api->insert(op, "shl", type, operands, 2);
  api->set_flag(shift, "nuw", api->has_flag(op, "nuw"));
  api->replace_uses(api->result(op, 0), api->result(shift, 0));
  api->erase(op);
  api->count(0, 1);
}

static void visit(const LapidaryApi *api, const Options *options, LapidaryBlock block) {
  for (; block; block = api->next_block(block)) {
    for (LapidaryOp op = api->first_op(block), next; op; op = next) {
      LapidaryBlock inner;
      for (size_t region = 0; (inner = api->entry_block(op, region)); region++)
        visit(api, options, inner);
      next = api->next_op(op);
      replace(api, options, op);
    }
  }
}

static void run(const LapidaryApi *api, void *options) {
  visit(api, options, api->entry_block(0, 0));
}

static const char *configure(const char *const *arguments, size_t count, void **state) {
  Options *options = *state = malloc(sizeof(Options));
  if (!options)
    return "out of memory";
  options->max_shift = 62;
  for (size_t index = 0; index < count; index++)
    if (sscanf(arguments[index], "max=%2d", &options->max_shift) != 1)
      return "its only argument is max=N";
  return NULL;
}

const LapidaryPlugin *lapidary_plugin(void) {
  static const LapidaryPass pass = {
      .name = "mul-to-shl",
      .description = "Turns multiplications by powers of two into shifts.",
      .extension_point = "end",
      .statistics = statistics,
      .statistic_count = 1,
      .flags = LAPIDARY_PASS_THREAD_SAFE,
      .run = run,
  };
  static const LapidaryPlugin plugin = {
      .abi_version = LAPIDARY_ABI_VERSION,
      .api_size = sizeof(LapidaryApi),
      .name = "shifts",
      .passes = &pass,
      .pass_count = 1,
      .configure = configure,
  };
  return &plugin;
}
