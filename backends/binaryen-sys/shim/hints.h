// Teaches Binaryen's own passes a module's notes (see src/notes.rs), and to keep source positions apart.
//
// Binaryen 117 has no inlining hint. Its inlining and function-merging passes are replaced in its registry by
// wrappers that read the notes, so the notes also hold when an embedder calls `BinaryenModuleOptimize`.

#pragma once

#include <mutex>
#include <set>
#include <sstream>
#include <unordered_set>

#include "ir/utils.h"
#include "names.h"
#include "pass.h"
#include "wasm-builder.h"

namespace reed {

// The items that have a note with this role. A note is four fields, each ended by a zero: role, kind, name, detail.
inline std::set<ItemId> noted(Module& module, std::string_view role) {
  std::set<ItemId> items;
  for (auto& section : module.customSections) {
    if (section.name != "reed.notes") {
      continue;
    }
    std::istringstream in(std::string(section.data.begin(), section.data.end()));
    auto read = [&](std::string& field) { return bool(std::getline(in, field, '\0')); };
    for (std::string what, kind, name, detail; read(what) && read(kind) && read(name) && read(detail);) {
      if (what == role && kind.size() == 1) {
        items.emplace(ModuleItemKind(kind[0] - '0'), name);
      }
    }
  }
  return items;
}

class Wrapper : public Pass {
public:
  explicit Wrapper(PassRegistry::Creator wrapped) : wrapped(std::move(wrapped)) {}
  bool invalidatesDWARF() override { return true; }
  bool requiresNonNullableLocalFixups() override { return false; }

protected:
  void runWrapped(const InliningOptions& inlining) {
    PassRunner runner(getPassRunner());
    runner.options.inlining = inlining;
    runner.add(std::unique_ptr<Pass>(wrapped()));
    runner.run();
  }

private:
  PassRegistry::Creator wrapped;
};

// Inlines every `inline` function whatever its size, then whatever else Binaryen would, but no `noinline` function.
struct HintedInlining : Wrapper {
  using Wrapper::Wrapper;

  void run(Module* module) override {
    auto always = noted(*module, "inline");
    auto never = noted(*module, "noinline");
    std::set<Name> barred;
    for (auto& function : module->functions) {
      ItemId id{ModuleItemKind::Function, function->name};
      if (never.count(id)) {
        function->noFullInline = function->noPartialInline = true;
      } else if (!always.empty() && !always.count(id) && !function->noFullInline) {
        function->noFullInline = true;
        barred.insert(function->name);
      }
    }
    if (!always.empty()) {
      InliningOptions anySize;
      anySize.alwaysInlineMaxSize = Index(-1);
      runWrapped(anySize);
      for (auto& function : module->functions) {
        function->noFullInline &= !barred.count(function->name);
      }
    }
    runWrapped(getPassOptions().inlining);
  }
};

// Merges alike functions, except those whose identity shows: by a note, or by source positions in a stack trace.
struct HintedMerging : Wrapper {
  using Wrapper::Wrapper;

  void run(Module* module) override {
    auto distinct = noted(*module, "keep");
    distinct.merge(noted(*module, "noinline"));
    distinct.merge(noted(*module, "inline"));
    Builder builder(*module);
    std::vector<std::pair<Function*, Block*>> marked;
    for (auto& function : module->functions) {
      bool shows = distinct.count({ModuleItemKind::Function, function->name}) || !function->debugLocations.empty();
      if (shows && !function->imported()) {
        // The mark is only ever compared, so it may read a global that does not exist.
        auto* mark = builder.makeDrop(builder.makeGlobalGet(function->name, Type::i32));
        auto* block = builder.makeSequence(mark, function->body);
        marked.emplace_back(function.get(), block);
        function->body = block;
      }
    }
    runWrapped(getPassOptions().inlining);
    for (auto [function, block] : marked) {
      function->body = block->list[1];
    }
  }
};

// The pass argument that spares a function with a `huge` note.
inline std::string sparing(Name function) { return "reed-spare@" + function.toString(); }

// A pass on single functions, which leaves the spared ones alone.
class Sparing : public Pass {
public:
  explicit Sparing(PassRegistry::Creator wrapped) : wrapped(std::move(wrapped)), pass(this->wrapped()) {}
  bool isFunctionParallel() override { return true; }
  bool invalidatesDWARF() override { return pass->invalidatesDWARF(); }
  bool requiresNonNullableLocalFixups() override { return pass->requiresNonNullableLocalFixups(); }
  std::unique_ptr<Pass> create() override { return std::make_unique<Sparing>(wrapped); }

  void runOnFunction(Module* module, Function* function) override {
    if (getPassOptions().arguments.empty() || !getPassOptions().hasArgument(sparing(function->name))) {
      prepare(module, function);
      pass->setPassRunner(getPassRunner());
      pass->runOnFunction(module, function);
    }
  }

protected:
  virtual void prepare(Module*, Function*) {}

  PassRegistry::Creator wrapped;
  std::unique_ptr<Pass> pass;
};

// `optimize-instructions` folds the arms of an `if` that begin alike, which would give two calls one source position.
class PositionedPeepholes : public Sparing {
public:
  using Sparing::Sparing;
  std::unique_ptr<Pass> create() override { return std::make_unique<PositionedPeepholes>(wrapped); }

private:
  void prepare(Module* module, Function* function) override {
    if (!function->debugLocations.empty()) {
      SetArmsApart().walkFunctionInModule(function, module);
    }
  }

  struct SetArmsApart : ExpressionStackWalker<SetArmsApart, UnifiedExpressionVisitor<SetArmsApart>> {
    std::unordered_set<Expression*> holdPositions;

    void visitExpression(Expression* curr) {
      auto* branch = curr->dynCast<If>();
      if (branch && branch->ifFalse && holdPositions.count(branch->ifTrue) &&
          ExpressionAnalyzer::shallowEqual(branch->ifTrue, branch->ifFalse)) {
        branch->ifTrue = Builder(*getModule()).makeBlock(branch->ifTrue);
      }
      if (getFunction()->debugLocations.count(curr)) {
        for (size_t depth = expressionStack.size(); depth > 0;) {
          depth = holdPositions.insert(expressionStack[depth - 1]).second ? depth - 1 : 0;
        }
      }
    }
  };
};

// The registry cannot replace a pass. An explicit instantiation may name a private member, and so hand it out.
inline auto& passTable(PassRegistry& registry);
template <auto Member> struct ExposePassTable {
  friend auto& passTable(PassRegistry& registry) { return registry.*Member; }
};
template struct ExposePassTable<&PassRegistry::passInfos>;

template <typename With> void wrapPass(const char* name) {
  auto& create = passTable(*PassRegistry::get()).at(name).create;
  create = [wrapped = create]() -> Pass* { return new With(wrapped); };
}

inline void installHints() {
  static std::once_flag once;
  std::call_once(once, [] {
    wrapPass<HintedInlining>("inlining");
    wrapPass<HintedInlining>("inlining-optimizing");
    wrapPass<HintedMerging>("duplicate-function-elimination");
    wrapPass<HintedMerging>("merge-similar-functions");
    wrapPass<PositionedPeepholes>("optimize-instructions");
    for (const char* name :
         {"coalesce-locals", "code-folding", "code-pushing", "dce", "heap2local", "local-cse", "local-subtyping",
          "merge-blocks", "merge-locals", "optimize-casts", "precompute", "precompute-propagate", "remove-unused-brs",
          "rse", "simplify-locals", "simplify-locals-nostructure", "ssa-nomerge", "vacuum"}) {
      wrapPass<Sparing>(name);
    }
  });
}

} // namespace reed
