/* The interface of plugins that `lapidary opt --load-plugin FILE` loads.
 *
 * A plugin is a shared library that defines lapidary_plugin() and links to nothing of Lapidary's.
 *
 * Within one version of the ABI, the structures only ever grow at their ends, and LapidaryApi grows
 * whenever another does. So its size tells Lapidary which header a plugin was built with, and a
 * plugin keeps working with every later release. Initialize the structures so that the fields you
 * do not name are zero, and your source keeps working too. */

#ifndef LAPIDARY_H
#define LAPIDARY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LAPIDARY_ABI_VERSION 1

/* Handles. 0 is none, and equal things have equal handles. They and the strings that Lapidary
 * returns are valid until `run` returns. Every handle is checked: one that is stale, erased, of
 * another kind or made up fails the pass. Until it returns, all functions then do nothing and
 * give 0, or "" for a name. */
typedef uint64_t LapidaryBlock;
typedef uint64_t LapidaryOp;
typedef uint64_t LapidaryValue;
typedef uint64_t LapidaryType;

/* What a pass can do to the function that it runs on, from the thread that called it.
 * A function that takes an index gives 0 past the end. */
typedef struct LapidaryApi {
  const char *(*function_name)(void);

  /* The first block of a region of `op`, or of the function if `op` is 0.
   * Regions without blocks are not counted. */
  LapidaryBlock (*entry_block)(LapidaryOp op, size_t region);
  LapidaryBlock (*next_block)(LapidaryBlock block);
  /* Those of the function's first block are its parameters; those of the others are LLVM's phis. */
  LapidaryValue (*block_argument)(LapidaryBlock block, size_t index);
  LapidaryOp (*first_op)(LapidaryBlock block);
  LapidaryOp (*next_op)(LapidaryOp op);

  /* LLVM's name where LLVM has the op ("mul" is also arith.muli), else as in "scf.for". */
  const char *(*op_name)(LapidaryOp op);
  /* The first operand of a call is the callee. */
  LapidaryValue (*operand)(LapidaryOp op, size_t index);
  LapidaryValue (*result)(LapidaryOp op, size_t index);
  LapidaryBlock (*successor)(LapidaryOp op, size_t index);
  /* A flag as LLVM spells it: "nsw", "exact", "reassoc", "volatile", or a predicate such as "slt". */
  bool (*has_flag)(LapidaryOp op, const char *flag);
  /* Whether nothing uses the op and it has no effect that must be kept. */
  bool (*is_dead)(LapidaryOp op);

  /* 0 for a constant or a block argument. */
  LapidaryOp (*defining_op)(LapidaryValue value);
  /* Writes the users of a result or argument, once for each use, as far as they fit in `capacity`.
   * Returns the number of uses. */
  size_t (*users)(LapidaryValue value, LapidaryOp *users, size_t capacity);
  /* The name of the global whose address the value is, or NULL. */
  const char *(*symbol_name)(LapidaryValue value);
  /* Whether the value is an integer constant that, taken as signed, fits in `*number`. */
  bool (*as_integer)(LapidaryValue value, int64_t *number);
  LapidaryType (*type_of)(LapidaryValue value);
  /* 0 unless it is an integer type. */
  uint32_t (*integer_width)(LapidaryType type);
  LapidaryType (*integer_type)(uint32_t width);
  /* The number, truncated or sign-extended to an integer type. */
  LapidaryValue (*integer)(LapidaryType type, int64_t number);

  /* Adds an op without regions or successors, at the source location of `before`.
   * `type` is that of its result, or 0. */
  LapidaryOp (*insert)(LapidaryOp before, const char *name, LapidaryType type,
                       const LapidaryValue *operands, size_t count);
  /* Adds a call. A callee that the module lacks is declared, so call it with one signature only. */
  LapidaryOp (*insert_call)(LapidaryOp before, const char *callee, LapidaryType type,
                            const LapidaryValue *arguments, size_t count);
  void (*set_flag)(LapidaryOp op, const char *flag, bool on);
  void (*set_operand)(LapidaryOp op, size_t index, LapidaryValue value);
  void (*replace_uses)(LapidaryValue old, LapidaryValue replacement);
  /* The results of the op must be unused. */
  void (*erase)(LapidaryOp op);

  /* Adds to the statistic at that position of the pass's list. */
  void (*count)(size_t statistic, uint64_t amount);
  void (*remark)(LapidaryOp op, const char *message);
  /* Refuses the input, at `op` unless that is 0. */
  void (*fail)(LapidaryOp op, const char *message);
  /* Reports a bug of the pass itself, such as an exception that it caught. */
  void (*crash)(const char *message);
} LapidaryApi;

/* `run` may be called on several threads at once. */
#define LAPIDARY_PASS_THREAD_SAFE 1u
/* The pass runs on `optnone` functions too, and is never skipped. */
#define LAPIDARY_PASS_REQUIRED 2u

typedef struct LapidaryPass {
  /* Its name in pipeline text: letters, digits, '-', '_' and '.'. */
  const char *name;
  const char *description;
  /* The extension point at which the standard pipelines run it, such as "end", or NULL. */
  const char *extension_point;
  /* The names of what it counts. */
  const char *const *statistics;
  size_t statistic_count;
  /* Any of LAPIDARY_PASS_*. The other bits are 0. */
  uint32_t flags;
  /* Runs on one function. It must not unwind or longjmp into Lapidary. */
  void (*run)(const LapidaryApi *api, void *state);
} LapidaryPass;

typedef struct LapidaryPlugin {
  /* LAPIDARY_ABI_VERSION. It comes first in every version. */
  uint32_t abi_version;
  /* sizeof(LapidaryApi), by which Lapidary knows the layout of the rest. */
  uint32_t api_size;
  /* What `-X name:argument` calls it. */
  const char *name;
  const LapidaryPass *passes;
  size_t pass_count;
  /* Gets the arguments, which live until it returns, before any pass runs. What it puts in `*state`
   * is handed to `run`. Returns NULL, or what is wrong with them. NULL if it takes no arguments. */
  const char *(*configure)(const char *const *arguments, size_t count, void **state);
} LapidaryPlugin;

/* What a plugin defines. All that the result points to must live for good. */
#ifdef _WIN32
__declspec(dllexport)
#else
__attribute__((visibility("default")))
#endif
const LapidaryPlugin *lapidary_plugin(void);

#ifdef __cplusplus
}
#endif

#endif
