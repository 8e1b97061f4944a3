// Renaming module items, and repairs to the way Binaryen 117 reads and writes the name section.

#pragma once

#include <map>

#include "wasm-traversal.h"
#include "wasm.h"

namespace reed {

using namespace wasm;

using ItemId = std::pair<ModuleItemKind, Name>;

template <typename Visit> void forEachItem(Module& module, Visit visit) {
  auto each = [&](ModuleItemKind kind, auto& items) {
    for (auto& item : items) {
      visit(kind, *item);
    }
  };
  each(ModuleItemKind::Function, module.functions);
  each(ModuleItemKind::Table, module.tables);
  each(ModuleItemKind::Memory, module.memories);
  each(ModuleItemKind::Global, module.globals);
  each(ModuleItemKind::Tag, module.tags);
  each(ModuleItemKind::DataSegment, module.dataSegments);
  each(ModuleItemKind::ElementSegment, module.elementSegments);
}

// Renames items and every reference to them, all at once, so that two names may be swapped.
class Renamer : public PostWalker<Renamer, UnifiedExpressionVisitor<Renamer>> {
public:
  std::map<ItemId, Name> renames;

  void apply(Module& module) {
    if (renames.empty()) {
      return;
    }
    forEachItem(module, [&](ModuleItemKind kind, Named& item) { item.hasExplicitName |= update(kind, item.name); });
    walkModule(&module);
    for (auto& entry : module.exports) {
      update(ModuleItemKind(entry->kind), entry->value);
    }
    for (auto& segment : module.elementSegments) {
      update(ModuleItemKind::Table, segment->table);
    }
    for (auto& segment : module.dataSegments) {
      update(ModuleItemKind::Memory, segment->memory);
    }
    update(ModuleItemKind::Function, module.start);
    module.updateMaps();
  }

  void visitExpression(Expression* curr) {
#define DELEGATE_ID curr->_id
#define DELEGATE_START(id) [[maybe_unused]] auto* cast = curr->cast<id>();
#define DELEGATE_GET_FIELD(id, field) cast->field
#define DELEGATE_FIELD_NAME_KIND(id, field, kind) update(kind, cast->field);
#define DELEGATE_FIELD_ADDRESS(id, field)
#define DELEGATE_FIELD_CHILD(id, field)
#define DELEGATE_FIELD_HEAPTYPE(id, field)
#define DELEGATE_FIELD_INT(id, field)
#define DELEGATE_FIELD_LITERAL(id, field)
#define DELEGATE_FIELD_NAME(id, field)
#define DELEGATE_FIELD_OPTIONAL_CHILD(id, field)
#define DELEGATE_FIELD_SCOPE_NAME_DEF(id, field)
#define DELEGATE_FIELD_SCOPE_NAME_USE(id, field)
#define DELEGATE_FIELD_TYPE(id, field)
#include "wasm-delegations-fields.def"
  }

private:
  bool update(ModuleItemKind kind, Name& name) {
    auto found = name ? renames.find({kind, name}) : renames.end();
    if (found != renames.end()) {
      name = found->second;
    }
    return found != renames.end();
  }
};

// Undoes the reader's `\xx` escapes. Where `char` is signed it writes the high digits 8 to f as '(' to '/'.
inline Name unescape(Name name) {
  if (!name || name.str.find('\\') == std::string_view::npos) {
    return name;
  }
  auto digit = [](char c) { return (c >= 'a' ? c - 'a' + 10 : c - '0' + 16) % 16; };
  std::string text;
  for (size_t i = 0; i < name.size(); i++) {
    if (name.str[i] == '\\' && i + 2 < name.size()) {
      text += char(digit(name.str[i + 1]) * 16 + digit(name.str[i + 2]));
      i += 2;
    } else {
      text += name.str[i];
    }
  }
  return text;
}

// Gives everything in a module just read the name that its name section spells.
inline void restoreNames(Module& module) {
  Renamer renamer;
  forEachItem(module, [&](ModuleItemKind kind, Named& item) {
    if (Name name = unescape(item.name); name != item.name) {
      renamer.renames[{kind, item.name}] = name;
    }
  });
  renamer.apply(module);
  for (auto& function : module.functions) {
    for (auto& [_, name] : function->localNames) {
      name = unescape(name);
    }
  }
  for (auto& [_, names] : module.typeNames) {
    names.name = unescape(names.name);
    for (auto& [_, name] : names.fieldNames) {
      name = unescape(name);
    }
  }
}

// Arranges for the writer to produce a well-formed name section.
inline void prepareNames(Module& module) {
  // It counts the named data segments but writes them all.
  for (auto& segment : module.dataSegments) {
    segment->hasExplicitName = true;
  }
  // It lists fields in hash order. With a bucket each, that is the reverse of the order of insertion.
  for (auto& [_, names] : module.typeNames) {
    std::map<Index, Name, std::greater<>> descending(names.fieldNames.begin(), names.fieldNames.end());
    names.fieldNames.clear();
    if (!descending.empty()) {
      names.fieldNames.reserve(descending.begin()->first + 1);
      names.fieldNames.insert(descending.begin(), descending.end());
    }
  }
}

} // namespace reed
