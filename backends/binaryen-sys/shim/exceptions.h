// Lets Binaryen 117 optimise code with `try_table` and `throw_ref`, which its passes abort on or miscompile.
//
// While passes run, each `try_table` is a legacy `try` whose catch bodies branch to the same labels. Legacy
// instructions have no exnref, so it travels as the last value of a stand-in tag: `catch_ref` and `catch_all_ref`
// catch a stand-in, and `throw_ref` throws one. The optimiser lets any throw reach any catch, whatever the tags, and
// never separates a catch from its values, so the stand-ins can be swapped back afterwards. Only the GUFA passes
// follow values through tags, and they are refused when a stand-in is caught.

#pragma once

#include <map>

#include "ir/branch-utils.h"
#include "ir/find_all.h"
#include "ir/names.h"
#include "pass.h"
#include "wasm-builder.h"

namespace reed {

using namespace wasm;

class LegacyExceptions {
public:
  explicit LegacyExceptions(Module& module) : module(module) {}

  void lower() {
    if (module.features.hasExceptionHandling()) {
      Lower(*this).walkModule(&module);
    }
  }

  void raise() {
    if (!lowered) {
      return;
    }
    RestorePlain().walkModule(&module);
    PassRunner runner(&module);
    runner.add("translate-to-new-eh");
    runner.run();
    Raise(*this).walkModule(&module);
    module.removeTags([&](Tag* tag) { return caught.count(tag->name) || tag->name == rethrow; });
  }

  // Each stand-in that is caught, with its real tag, or no name for `catch_all_ref`.
  std::map<Name, Name> caught;

private:
  Module& module;
  bool lowered = false;
  Name rethrow;
  std::map<std::pair<Name, Nullability>, Name> standIns;

  Name addTag(const Tuple& values) {
    Name name = Names::getValidName(
        "__reed_exnref", [&](Name test) { return !module.getTagOrNull(test); }, Index(standIns.size()));
    module.addTag(Builder::makeTag(name, Signature(Type(values), Type::none)))->hasExplicitName = true;
    return name;
  }

  Name standIn(Name tag, Nullability nullability) {
    Name& name = standIns[{tag, nullability}];
    if (!name) {
      Type payload = tag ? module.getTag(tag)->sig.params : Type(Type::none);
      Tuple values(payload.begin(), payload.end());
      values.emplace_back(HeapType::exn, nullability);
      name = addTag(values);
      caught[name] = tag;
    }
    return name;
  }

  struct Lower : PostWalker<Lower> {
    LegacyExceptions& parent;
    std::map<Name, Type> labels;

    explicit Lower(LegacyExceptions& parent) : parent(parent) {}

    void visitFunction(Function*) { labels.clear(); }

    // How the label `name` wants its exnref.
    Nullability nullabilityAt(Name name) {
      if (labels.empty()) {
        for (auto* block : FindAll<Block>(getFunction()->body).list) {
          if (block->name && block->type.isConcrete()) {
            labels[block->name] = block->type[block->type.size() - 1];
          }
        }
      }
      auto found = labels.find(name);
      return found != labels.end() && found->second.isNonNullable() ? NonNullable : Nullable;
    }

    void visitTryTable(TryTable* curr) {
      Builder builder(parent.module);
      std::vector<Name> tags;
      std::vector<Expression*> bodies;
      for (Index i = 0; i < curr->catchTags.size(); i++) {
        Name label = curr->catchDests[i];
        Name tag = curr->catchRefs[i] ? parent.standIn(curr->catchTags[i], nullabilityAt(label)) : curr->catchTags[i];
        Type values = tag ? parent.module.getTag(tag)->sig.params : Type(Type::none);
        if (tag) {
          tags.push_back(tag);
        }
        bodies.push_back(builder.makeBreak(label, values == Type::none ? nullptr : builder.makePop(values)));
        if (!curr->catchTags[i]) {
          break; // Clauses after one that catches everything are dead.
        }
      }
      replaceCurrent(builder.makeTry(curr->body, tags, bodies, curr->type));
      parent.lowered = true;
    }

    void visitThrowRef(ThrowRef* curr) {
      Builder builder(parent.module);
      if (!parent.rethrow) {
        parent.rethrow = parent.addTag({Type(HeapType::exn, Nullable)});
      }
      // The cast stands for the trap on null, which a `throw` does not have.
      std::vector<Expression*> operands{builder.makeRefAs(RefAsNonNull, curr->exnref)};
      replaceCurrent(builder.makeThrow(parent.rethrow, operands));
      parent.lowered = true;
    }
  };

  // Turns back each `try` whose catch bodies still only branch or fall through. Binaryen's own translation, which
  // takes the rest, would add two blocks and two branches to it.
  struct RestorePlain : PostWalker<RestorePlain> {
    BranchUtils::NameSet labels;

    void doWalkFunction(Function* function) {
      labels = BranchUtils::getBranchTargets(function->body);
      walk(function->body);
    }

    void visitTry(Try* curr) {
      if (curr->name || curr->isDelegate() || curr->catchBodies.empty()) {
        return;
      }
      std::vector<Name> tags(curr->catchTags.begin(), curr->catchTags.end()), targets;
      tags.resize(curr->catchBodies.size());
      Name end;
      for (Index i = 0; i < tags.size(); i++) {
        auto* branch = curr->catchBodies[i]->dynCast<Break>();
        Expression* passed = branch ? branch->value : curr->catchBodies[i];
        bool hasValues = tags[i] && getModule()->getTag(tags[i])->sig.params != Type::none;
        if ((branch && branch->condition) ||
            !(hasValues ? passed && passed->is<Pop>() : !passed || passed->is<Nop>())) {
          return;
        }
        if (!branch && !end) {
          end = Names::getValidName("caught", [&](Name test) { return !labels.count(test); }, Index(labels.size()));
          labels.insert(end);
        }
        targets.push_back(branch ? branch->name : end);
      }
      Builder builder(*getModule());
      Expression* table = builder.makeTryTable(curr->body, tags, targets, std::vector<bool>(tags.size()), curr->type);
      replaceCurrent(end ? builder.makeBlock(end, {table}, curr->type) : table);
    }
  };

  struct Raise : PostWalker<Raise> {
    LegacyExceptions& parent;

    explicit Raise(LegacyExceptions& parent) : parent(parent) {}

    void visitTryTable(TryTable* curr) {
      for (Index i = 0; i < curr->catchTags.size(); i++) {
        if (auto found = parent.caught.find(curr->catchTags[i]); found != parent.caught.end()) {
          curr->catchTags[i] = found->second;
          curr->catchRefs[i] = true;
        }
      }
    }

    void visitThrow(Throw* curr) {
      if (curr->tag == parent.rethrow) {
        auto* cast = curr->operands[0]->dynCast<RefAs>();
        replaceCurrent(Builder(parent.module).makeThrowRef(cast ? cast->value : curr->operands[0]));
      }
    }
  };
};

} // namespace reed
