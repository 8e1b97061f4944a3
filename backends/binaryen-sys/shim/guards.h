// Keeps Binaryen 117 from changing what a module does, or what its host sees of it.

#pragma once

#include "ir/import-utils.h"
#include "ir/iteration.h"
#include "names.h"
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

// Looks for instructions that some passes misjudge.
struct Survey : PostWalker<Survey> {
  bool relaxedSimd = false, tableGrow = false;

  void visitSIMDTernary(SIMDTernary* curr) { relaxedSimd |= curr->op != Bitselect; }
  void visitBinary(Binary* curr) { relaxedSimd |= curr->op >= RelaxedSwizzleVecI8x16; }
  void visitUnary(Unary* curr) { relaxedSimd |= curr->op >= RelaxedTruncSVecF32x4ToVecI32x4; }
  void visitTableGrow(TableGrow*) { tableGrow = true; }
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

// Closed-world passes take it that a struct or array which the module never makes does not exist.
inline bool sharesGcTypes(Module& module) {
  std::set<ItemId> exported;
  for (auto& entry : module.exports) {
    exported.emplace(ModuleItemKind(entry->kind), entry->value);
  }
  bool shares = false;
  auto look = [&](ModuleItemKind kind, Importable& item, Type values) {
    for (Type type : values) {
      bool isData = type.isRef() && !type.getHeapType().isBasic() && type.getHeapType().isData();
      shares |= isData && (item.imported() || exported.count({kind, item.name}));
    }
  };
  for (auto& function : module.functions) {
    look(ModuleItemKind::Function, *function, function->getParams());
    look(ModuleItemKind::Function, *function, function->getResults());
  }
  for (auto& global : module.globals) {
    look(ModuleItemKind::Global, *global, global->type);
  }
  for (auto& table : module.tables) {
    look(ModuleItemKind::Table, *table, table->type);
  }
  for (auto& tag : module.tags) {
    look(ModuleItemKind::Tag, *tag, tag->sig.params);
  }
  return shares;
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
  Survey uses;
  uses.walkModule(&module);
  if (uses.tableGrow || !hasPlainTables(module)) {
    passes.insert("directize");
  }
  // Only the engine knows what a relaxed instruction gives.
  if (uses.relaxedSimd) {
    passes.insert({"precompute", "precompute-propagate"});
  }
  return passes;
}

} // namespace reed
