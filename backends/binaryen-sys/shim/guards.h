// Keeps Binaryen 117 from changing what a module does, or what its host sees of it.

#pragma once

#include "ir/import-utils.h"
#include "ir/iteration.h"
#include "pass.h"
#include "wasm-builder.h"

namespace reed {

using namespace wasm;

// The reader forgets the type of a `ref.null`, and the writer then turns an access through it into `unreachable`. This
// keeps it the trap of a null reference.
struct ExplicitNullTraps : PostWalker<ExplicitNullTraps> {
  void visitCallRef(CallRef* curr) { check(curr->target); }
  void visitStructGet(StructGet* curr) { check(curr->ref); }
  void visitStructSet(StructSet* curr) { check(curr->ref); }
  void visitArrayGet(ArrayGet* curr) { check(curr->ref); }
  void visitArraySet(ArraySet* curr) { check(curr->ref); }
  void visitArrayFill(ArrayFill* curr) { check(curr->ref); }
  void visitArrayInitData(ArrayInitData* curr) { check(curr->ref); }
  void visitArrayInitElem(ArrayInitElem* curr) { check(curr->ref); }
  void visitArrayCopy(ArrayCopy* curr) { check(curr->destRef->type.isNull() ? curr->destRef : curr->srcRef); }

  void check(Expression* reference) {
    if (!reference->type.isNull()) {
      return;
    }
    Builder builder(*getModule());
    std::vector<Expression*> steps;
    for (auto* operand : ChildIterator(getCurrent())) {
      steps.push_back(builder.makeDrop(operand));
    }
    steps.push_back(builder.makeDrop(builder.makeRefAs(RefAsNonNull, builder.makeRefNull(HeapType::none))));
    steps.push_back(builder.makeUnreachable());
    replaceCurrent(builder.makeBlock(steps, getCurrent()->type));
  }
};

struct RelaxedSimdFinder : PostWalker<RelaxedSimdFinder> {
  bool found = false;

  void visitSIMDTernary(SIMDTernary* curr) { found |= curr->op != Bitselect; }
  void visitBinary(Binary* curr) { found |= curr->op >= RelaxedSwizzleVecI8x16; }
  void visitUnary(Unary* curr) { found |= curr->op >= RelaxedTruncSVecF32x4ToVecI32x4; }
};

// Whether `directize` reads the tables rightly. It knows only `ref.func` entries, and no subtype of a signature.
inline bool hasPlainTables(Module& module) {
  for (auto& segment : module.elementSegments) {
    for (auto* entry : segment->data) {
      auto* function = entry->dynCast<RefFunc>();
      if (!function || module.getFunction(function->func)->type.getDeclaredSuperType()) {
        return false;
      }
    }
  }
  return true;
}

// The passes that the default pipeline must leave out for this module.
inline std::unordered_set<std::string> unfitPasses(Module& module) {
  // The first would drop an import. The others are run when the module is written.
  std::unordered_set<std::string> passes{"duplicate-import-elimination", "generate-stack-ir", "optimize-stack-ir"};
  for (auto& entry : module.exports) {
    if (entry->kind == ExternalKind::Global && module.getGlobal(entry->value)->type.isRef()) {
      passes.insert("global-refining");
    }
  }
  if (ImportInfo(module).getNumImportedGlobals() > 1) {
    passes.insert("reorder-globals");
  }
  for (auto& function : module.functions) {
    if (!function->debugLocations.empty()) {
      passes.insert("code-folding");
    }
  }
  if (!hasPlainTables(module)) {
    passes.insert("directize");
  }
  // Only the engine knows what a relaxed instruction gives.
  RelaxedSimdFinder relaxed;
  relaxed.walkModule(&module);
  if (relaxed.found) {
    passes.insert({"precompute", "precompute-propagate"});
  }
  return passes;
}

} // namespace reed
