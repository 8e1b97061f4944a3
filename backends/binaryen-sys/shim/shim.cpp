// What Reed needs of Binaryen that its C API lacks. src/ffi.rs declares each entry point; src/ir.rs documents it
// and holds a lock around it.

#include "exceptions.h"
#include "guards.h"
#include "hints.h"
#include "isolation.h"
#include "names.h"

#include "ir/module-utils.h"
#include "parsing.h"
#include "support/colors.h"
#include "wasm-binary.h"
#include "wasm-validator.h"

using namespace reed;

struct Text {
  const char* data = "";
  size_t size = 0;

  Text() = default;
  Text(std::string_view view) : data(view.data() ? view.data() : ""), size(view.size()) {}
  std::string str() const { return {data, size}; }
};

template <typename T> struct List {
  const T* data;
  size_t size;

  const T* begin() const { return data; }
  const T* end() const { return data + size; }
};

template <typename T> struct Sink {
  void* context;
  void (*accept)(void* context, const T* value);

  void operator()(const T& value) const { accept(context, &value); }
};

struct Item {
  uint32_t kind;
  Text name, importModule, importField, memory;
  // `type` is an interned type. For a data segment, `min` and `max` are the addresses that it spans.
  uint64_t type = 0, min = 0, max = UINT64_MAX;
  bool imported = false, mutableOrShared = false;
};

struct Rename {
  uint32_t kind;
  Text from, to;
};

struct Pair {
  Text key, value;
};

struct Job {
  List<Text> passes; // An empty name is the default pipeline.
  List<Pair> arguments;
  int32_t optimizeLevel, shrinkLevel;
  bool closedWorld, lowMemoryUnused;
};

namespace {

std::optional<uint64_t> constantAddress(Module& module, Expression* offset) {
  if (auto* get = offset->dynCast<GlobalGet>()) {
    auto* global = module.getGlobalOrNull(get->name);
    offset = global && !global->imported() ? global->init : offset;
  }
  auto* constant = offset->dynCast<Const>();
  return constant && constant->type.isInteger() ? std::optional(constant->value.getUnsigned()) : std::nullopt;
}

void describe(Module&, Function& function, Item& item) { item.type = function.type.getID(); }

void describe(Module&, Tag& tag, Item& item) { item.type = HeapType(tag.sig).getID(); }

void describe(Module&, ElementSegment&, Item&) {}

void describe(Module&, Global& global, Item& item) {
  item.type = global.type.getID();
  item.mutableOrShared = global.mutable_;
}

void describe(Module&, Table& table, Item& item) {
  item.type = table.type.getID();
  item.min = table.initial;
  item.max = table.hasMax() ? uint64_t(table.max) : UINT64_MAX;
}

void describe(Module&, Memory& memory, Item& item) {
  item.type = memory.indexType.getID();
  item.min = memory.initial;
  item.max = memory.hasMax() ? uint64_t(memory.max) : UINT64_MAX;
  item.mutableOrShared = memory.shared;
}

void describe(Module& module, DataSegment& segment, Item& item) {
  if (segment.isPassive || segment.data.empty()) {
    return;
  }
  item.memory = segment.memory.str;
  if (auto address = constantAddress(module, segment.offset)) {
    item.min = *address;
    item.max = *address + segment.data.size();
  }
}

// Such a section would be wrong once Binaryen has written the code anew.
bool holdsCodeOffsets(const CustomSection& section) {
  Name name = section.name;
  return name == "reed.sites" || name == "sourceMappingURL" || name.startsWith("metadata.code.") ||
         name.startsWith(".debug_");
}

void dropStackIR(Module& module) {
  for (auto& function : module.functions) {
    function->stackIR.reset();
  }
}

std::unique_ptr<Module> copy(Module& module) {
  dropStackIR(module);
  auto result = std::make_unique<Module>();
  ModuleUtils::copyModule(module, *result);
  result->name = module.name;
  std::vector<bool> named;
  forEachItem(module, [&](ModuleItemKind, Named& item) { named.push_back(item.hasExplicitName); });
  size_t next = 0;
  forEachItem(*result, [&](ModuleItemKind, Named& item) { item.hasExplicitName = named[next++]; });
  return result;
}

BufferWithRandomAccess write(Module& module, bool names, bool polish, std::ostream* sourceMap) {
  if (polish && !sourceMap) {
    PassRunner runner(&module, PassOptions::getWithDefaultOptimizationOptions());
    runner.add("generate-stack-ir");
    runner.add("optimize-stack-ir");
    // On this thread, whose stack is deep enough for any nesting.
    ModuleUtils::iterDefinedFunctions(module, [&](Function* function) { runner.runOnFunction(function); });
  }
  prepareNames(module);
  BufferWithRandomAccess buffer;
  WasmBinaryWriter writer(&module, buffer);
  writer.setNamesSection(names);
  if (sourceMap) {
    // The writer leaves out a location equal to the one before it.
    BinaryLocation column = 0;
    for (auto& function : module.functions) {
      for (auto& [_, location] : function->debugLocations) {
        location.columnNumber = ++column;
      }
    }
    writer.setSourceMap(sourceMap, "");
  }
  writer.write();
  dropStackIR(module);
  return buffer;
}

// Exports items for as long as it lives, so that no pass removes them or changes their types.
class Hold {
public:
  Hold(Module& module, const std::set<ItemId>& items) : module(module) {
    forEachItem(module, [&](ModuleItemKind kind, Named& item) {
      if (kind <= ModuleItemKind::Tag && items.count({kind, item.name})) {
        Name name = Names::getValidExportName(module, "__reed_hold" + std::to_string(names.size()));
        module.addExport(Builder::makeExport(name, item.name, ExternalKind(kind)));
        names.insert(name);
      }
    });
  }
  Hold(const Hold&) = delete;
  ~Hold() {
    module.removeExports([&](Export* entry) { return names.count(entry->name); });
  }

private:
  Module& module;
  std::set<Name> names;
};

bool isValid(Module& module, WasmValidator::Flags flags) {
  return WasmValidator().validate(module, WasmValidator::Globally | flags);
}

// A rehearsal names each pass before it runs, and stops at the first that breaks a valid module.
void run(Module& module, const Job& job, bool rehearsal) {
  PassOptions options;
  options.optimizeLevel = job.optimizeLevel;
  options.shrinkLevel = job.shrinkLevel;
  options.closedWorld = job.closedWorld;
  options.lowMemoryUnused = job.lowMemoryUnused;
  options.debugInfo = true;
  for (auto& [key, value] : job.arguments) {
    options.arguments[key.str()] = value.str();
  }

  for (auto [_, function] : noted(module, "huge")) {
    options.arguments[sparing(function)];
  }

  LegacyExceptions exceptions(module);
  if (std::any_of(job.passes.begin(), job.passes.end(), [](Text name) {
        return name.size == 0 || PassRegistry::get()->createPass(name.str())->modifiesBinaryenIR();
      })) {
    exceptions.lower();
  }
  auto kept = noted(module, "keep");
  for (auto [_, tag] : exceptions.caught) {
    kept.emplace(ModuleItemKind::Tag, tag);
  }
  bool validate = rehearsal && isValid(module, WasmValidator::Quiet);

  for (Text pass : job.passes) {
    Name name = pass.str();
    if (rehearsal) {
      std::cerr << '\1' << name.str << '\n';
      if (name.startsWith("gufa") && !exceptions.caught.empty()) {
        Fatal() << "it does not follow values through exception references";
      }
    }
    // These passes remove nothing, and would rename the exports of a hold.
    Hold hold(module, name.startsWith("minify") ? std::set<ItemId>() : kept);
    if (rehearsal && job.closedWorld && sharesGcTypes(module)) {
      Fatal() << "the world is not closed";
    }
    PassRunner runner(&module, options);
    if (pass.size == 0) {
      runner.options.passesToSkip = unfitPasses(module);
      runner.addDefaultOptimizationPasses();
    } else {
      runner.add(pass.str());
    }
    runner.run();
    options.funcEffectsMap = runner.options.funcEffectsMap;
    if (name == "roundtrip") {
      restoreNames(module);
    }
    if (validate && !isValid(module, WasmValidator::Minimal)) {
      Fatal() << "its result is not valid";
    }
  }
  dropStackIR(module);
  exceptions.raise();
  std::cout.flush();
}

void copyTypeNames(const Module& unit, Module& host) {
  std::set<Name> taken;
  for (auto& [_, names] : host.typeNames) {
    taken.insert(names.name);
  }
  std::map<Name, HeapType> inOrder;
  for (auto& [type, names] : unit.typeNames) {
    if (host.typeNames.emplace(type, names).second && names.name) {
      inOrder.emplace(names.name, type);
    }
  }
  for (auto [name, type] : inOrder) {
    Name unique = Names::getValidName(name, [&](Name test) { return !taken.count(test); });
    taken.insert(host.typeNames[type].name = unique);
  }
}

// The unit starts first, because the host's start function may call into it.
void chainStart(const Module& unit, Module& host) {
  if (!unit.start || !host.start) {
    host.start = unit.start ? unit.start : host.start;
    return;
  }
  Builder builder(host);
  auto* both =
      builder.makeSequence(builder.makeCall(unit.start, {}, Type::none), builder.makeCall(host.start, {}, Type::none));
  host.start = Names::getValidFunctionName(host, "__reed_start");
  host.addFunction(Builder::makeFunction(host.start, Signature(), {}, both));
}

} // namespace

extern "C" {

void reed_install_hints() { installHints(); }

Module* reed_read(Text wasm, Text sourceMap, uint32_t features, Sink<Text> error) {
  auto module = std::make_unique<Module>();
  module->features = features;
  std::vector<char> input(wasm.data, wasm.data + wasm.size);
  std::istringstream map(sourceMap.str());
  try {
    WasmBinaryReader reader(*module, features, input);
    reader.setDebugLocations(sourceMap.size ? &map : nullptr);
    reader.read();
  } catch (const ParseException& failure) {
    error({failure.text});
    return nullptr;
  } catch (const MapParseException& failure) {
    error({failure.text});
    return nullptr;
  }
  restoreNames(*module);
  ExplicitNullTraps().walkModule(module.get());
  auto& sections = module->customSections;
  sections.erase(std::remove_if(sections.begin(), sections.end(), holdsCodeOffsets), sections.end());
  for (auto& function : module->functions) {
    function->prologLocation.clear();
    function->epilogLocation.clear();
    auto& locations = function->debugLocations;
    for (auto entry = locations.begin(); entry != locations.end();) {
      entry = entry->second.lineNumber == 1 ? locations.erase(entry) : std::next(entry);
    }
  }
  return module.release();
}

void reed_write(Module* module, bool names, bool polish, Sink<Text> wasm, const Sink<Text>* sourceMap) {
  std::ostringstream map;
  auto buffer = write(*module, names, polish, sourceMap ? &map : nullptr);
  wasm({{reinterpret_cast<const char*>(buffer.data()), buffer.size()}});
  if (sourceMap) {
    (*sourceMap)({map.str()});
  }
}

void reed_print(Module* module, Sink<Text> out) {
  std::ostringstream text;
  bool colors = Colors::isEnabled();
  Colors::setEnabled(false);
  text << *module;
  Colors::setEnabled(colors);
  out({text.str()});
}

bool reed_validate(Module* module, Sink<Text> errors) {
  if (isValid(*module, WasmValidator::Quiet)) {
    return true;
  }
  auto report = isolate([&] {
    Colors::setEnabled(false);
    isValid(*module, WasmValidator::Minimal);
  });
  errors({report.value_or("")});
  return false;
}

Module* reed_copy(Module* module) { return copy(*module).release(); }

void reed_items(Module* module, Sink<Item> out) {
  forEachItem(*module, [&](ModuleItemKind kind, auto& source) {
    Item item{};
    item.kind = uint32_t(kind);
    item.name = source.name.str;
    if constexpr (std::is_base_of_v<Importable, std::decay_t<decltype(source)>>) {
      item.imported = source.imported();
      item.importModule = source.module.str;
      item.importField = source.base.str;
    }
    describe(*module, source, item);
    out(item);
  });
}

bool reed_has_item(Module* module, uint32_t kind, Text text) {
  Name name = text.str();
  switch (ModuleItemKind(kind)) {
  case ModuleItemKind::DataSegment:
    return module->getDataSegmentOrNull(name);
  case ModuleItemKind::ElementSegment:
    return module->getElementSegmentOrNull(name);
  case ModuleItemKind::Table:
    return module->getTableOrNull(name);
  case ModuleItemKind::Memory:
    return module->getMemoryOrNull(name);
  case ModuleItemKind::Global:
    return module->getGlobalOrNull(name);
  case ModuleItemKind::Tag:
    return module->getTagOrNull(name);
  default:
    return module->getFunctionOrNull(name);
  }
}

bool reed_has_export(Module* module, Text name) { return module->getExportOrNull(name.str()); }

void reed_exports(Module* module, Sink<Rename> out) {
  for (auto& entry : module->exports) {
    out({uint32_t(entry->kind), entry->value.str, entry->name.str});
  }
}

void reed_add_export(Module* module, Rename entry) {
  module->addExport(Builder::makeExport(entry.to.str(), entry.from.str(), ExternalKind(entry.kind)));
}

void reed_rename(Module* module, List<Rename> renames) {
  Renamer renamer;
  for (auto& rename : renames) {
    renamer.renames[{ModuleItemKind(rename.kind), rename.from.str()}] = rename.to.str();
  }
  renamer.apply(*module);
}

void reed_absorb(Module* host, Module* unit) {
  // A shared memory must be large enough for both.
  for (auto& memory : unit->memories) {
    if (auto* shared = host->getMemoryOrNull(memory->name)) {
      shared->initial = std::max(shared->initial, memory->initial);
    }
  }
  unit->removeFunctions([&](Function* item) { return host->getFunctionOrNull(item->name); });
  unit->removeTables([&](Table* item) { return host->getTableOrNull(item->name); });
  unit->removeMemories([&](Memory* item) { return host->getMemoryOrNull(item->name); });
  unit->removeGlobals([&](Global* item) { return host->getGlobalOrNull(item->name); });
  unit->removeTags([&](Tag* item) { return host->getTagOrNull(item->name); });
  std::set<ItemId> added;
  forEachItem(*unit, [&](ModuleItemKind kind, Named& item) { added.emplace(kind, item.name); });
  for (auto& function : unit->functions) {
    function->debugLocations.clear();
  }
  ModuleUtils::copyModuleItems(*unit, *host);
  forEachItem(*host, [&](ModuleItemKind kind, Named& item) { item.hasExplicitName |= added.count({kind, item.name}); });
  copyTypeNames(*unit, *host);
  chainStart(*unit, *host);
  prepareNames(*host);
  host->features.enable(unit->features);
}

void reed_section(Module* module, Text name, Sink<Text> out) {
  for (auto& section : module->customSections) {
    if (section.name == name.str()) {
      out({{section.data.data(), section.data.size()}});
    }
  }
}

void reed_set_section(Module* module, Text name, Text data) {
  auto& sections = module->customSections;
  auto isNamed = [&](const CustomSection& section) { return section.name == name.str(); };
  sections.erase(std::remove_if(sections.begin(), sections.end(), isNamed), sections.end());
  if (data.size) {
    sections.push_back({name.str(), {data.data, data.data + data.size}});
  }
}

void reed_passes(Sink<Pair> out) {
  auto* registry = PassRegistry::get();
  for (auto& name : registry->getRegisteredNames()) {
    if (!registry->isPassHidden(name)) {
      out({{name}, {registry->getPassDescription(name)}});
    }
  }
}

void reed_run(Module* module, const Job* job) { run(*module, *job, false); }

bool reed_rehearse(Module* module, const Job* job, Sink<Text> out) {
  auto report = isolate([&] {
    Colors::setEnabled(false);
    run(*module, *job, true);
    auto buffer = write(*module, true, true, nullptr);
    std::cerr << "\1\n";
    std::cerr.write(reinterpret_cast<const char*>(buffer.data()), std::streamsize(buffer.size())).flush();
  });
  if (report) {
    out({*report});
  }
  return report.has_value();
}
}
