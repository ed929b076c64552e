/* Passes that each get one thing wrong, and one that is not thread-safe. */

#include <lapidary.h>
#include <string.h>

#ifndef VERSION
#define VERSION LAPIDARY_ABI_VERSION
#endif
#ifndef FLAGS
#define FLAGS 0
#endif
#ifndef API_SIZE
#define API_SIZE sizeof(LapidaryApi)
#endif
#ifndef POINT
#define POINT NULL
#endif

#define FIRST api->first_op(api->entry_block(0, 0))
#define PASS(name) static void name(const LapidaryApi *api, void *state)

PASS(stale) {
  static LapidaryOp kept;
  if (kept && strcmp(api->op_name(kept), "") != 0)
    api->crash("a failed call gave a name");
  kept = FIRST;
}

PASS(invented) { api->erase(12345); }
PASS(null) { api->next_op(0); }
PASS(kind) { api->next_op(api->entry_block(0, 0)); }
PASS(used) { api->erase(FIRST); }
PASS(unknown) { api->insert(FIRST, "frobnicate", 0, NULL, 0); }
PASS(flag) { api->set_flag(FIRST, "exact", true); }
PASS(invalid) { api->set_operand(FIRST, 0, api->result(FIRST, 0)); }
PASS(refuses) { api->fail(FIRST, "additions are not supported"); }

PASS(erased) {
  LapidaryOp op = FIRST;
  api->replace_uses(api->result(op, 0), api->operand(op, 0));
  api->erase(op);
  api->operand(op, 0);
}

/* Numbers the functions as it meets them. */
PASS(serial) {
  static int64_t next;
  LapidaryValue number = api->integer(api->integer_type(32), next++);
  api->insert_call(FIRST, "entered", 0, &number, 1);
}

#define ENTRY(function) {.name = #function, .run = function}

const LapidaryPlugin *lapidary_plugin(void) {
  static const LapidaryPass passes[] = {
      ENTRY(stale),   ENTRY(invented), ENTRY(null),    ENTRY(kind),    ENTRY(used),
      ENTRY(unknown), ENTRY(flag),     ENTRY(invalid), ENTRY(refuses), ENTRY(erased),
      {.name = "serial", .run = serial, .extension_point = POINT, .flags = FLAGS},
  };
  static const LapidaryPlugin plugin = {
      VERSION, API_SIZE, "mistakes", passes, sizeof passes / sizeof *passes, NULL,
  };
  return &plugin;
}
