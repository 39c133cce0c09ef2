// Drives the compiler's passes.
#include "compiler/compiler.hpp"

#include <algorithm>
#include <array>

#include "compiler/basic/source_kind.hpp"
#include "compiler/c_compilation.hpp"
#include "compiler/core_process.hpp"
#include "compiler/frontend/c/c_bindings.hpp"
#include "compiler/frontend/elf/elf_program.hpp"
#include "compiler/frontend/kmk/lower/lowerer.hpp"
#include "compiler/frontend/kmk/sema/checker.hpp"
#include "compiler/frontend/kmk/syntax/loader.hpp"
#include "compiler/logic_process.hpp"
#include "compiler/shared_symbols.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"

namespace kumiko::compiler {
namespace {

bool is_logic(const syntax::Core& process) { return process.is_hardware && !process.verilog; }

// For debugging: a body has the same semantics on a core, which keeps its variables and lines. A moved process must not
// become the leader.
void run_logic_on_cores(syntax::Program& program) {
  const auto first = std::ranges::find_if(program.cores, is_logic);
  if (first == program.cores.end()) return;
  if (std::ranges::all_of(program.cores, &syntax::Core::is_hardware))
    program.cores.push_back({first->location, "__leader"});
  std::ranges::stable_partition(program.cores, [](const syntax::Core& process) { return !process.is_hardware; });
  for (syntax::Core& core : program.cores) core.is_hardware = core.verilog.has_value();
}

}  // namespace

class Compilation::Checked {
 public:
  // The C is either already compiled in `c_program`, or named by `request`.
  Checked(Options options, const std::vector<std::filesystem::path>& files, CCompileRequest request,
          CProgram c_program);

  [[nodiscard]] std::string get_warnings() const { return c_program_.warnings + diagnostics_.format_messages(); }
  [[nodiscard]] Program generate_program(const Targets& targets) const;

 private:
  Options options_;
  FileSet firmware_files_ = get_firmware_files();
  Sources sources_;
  Diagnostics diagnostics_{sources_};
  CProgram c_program_;
  tree::Program program_;
};

Compilation::Checked::Checked(Options options, const std::vector<std::filesystem::path>& files, CCompileRequest request,
                              CProgram c_program)
    : options_(std::move(options)), c_program_(std::move(c_program)) {
  const auto throw_if_errors = [&] {
    if (diagnostics_.has_errors()) throw CompileError(diagnostics_.format_messages());
  };
  Loader loader(sources_, diagnostics_, request.include_directories);
  syntax::Program runtime_ast;
  loader.parse_source({"runtime.kmk", firmware_files_.at("runtime.kmk") + c_program_.declarations}, runtime_ast);
  syntax::Program program;
  for (const std::filesystem::path& file : files) loader.load_file(file, program);
  throw_if_errors();
  for (const auto& [name, value] : request.defines)
    loader.define_parameter(name, value, program, request.has_sources());
  throw_if_errors();

  const auto is_core = [](const syntax::Core& process) { return !process.is_hardware; };
  request.needs_logic_bitcode = options_.optimises && std::ranges::any_of(program.cores, is_logic);
  if (request.has_sources()) c_program_ = compile_c(request, options_, firmware_files_);
  for (const std::string& file : c_program_.files)
    sources_.add_file({file, std::filesystem::exists(file) ? read_text_file(file) : ""});
  runtime_ast.cores.at(1).is_hardware = options_.is_main_hardware();
  if (c_program_.signatures.contains("main") && std::ranges::none_of(program.cores, is_core))
    program.cores.push_back(runtime_ast.cores[1]);
  if (!c_program_.bitcode.empty() && program.cores.empty() && !c_program_.finalize_tree)
    throw InputError("the program has no core, and its C has no function `main`");
  if (!options_.optimises) run_logic_on_cores(program);
  program.cores.insert(program.cores.end(), runtime_ast.cores.begin() + 2, runtime_ast.cores.end());
  program.fifos.insert(program.fifos.end(), runtime_ast.fifos.begin(), runtime_ast.fifos.end());
  std::ranges::stable_sort(program.cores, {}, [](const syntax::Core& process) {
    return std::pair(process.is_hardware, process.verilog.has_value());
  });

  program_ = Checker(sources_, diagnostics_, options_, c_program_).check(program, runtime_ast.cores.at(0));
  throw_if_errors();
  request.needs_dsp_library = std::ranges::any_of(program_.cores, &tree::Core::links_dsp_library);
  if (request.needs_dsp_library && !c_program_.signatures.contains("kumiko_dsp_fft"))
    c_program_ = compile_c(request, options_, firmware_files_);
  if (c_program_.finalize_tree) c_program_.finalize_tree(program_);
}

Program Compilation::Checked::generate_program(const Targets& targets) const {
  const tree::Program& tree = program_;
  Program program{.devices = tree.devices,
                  .shared = tree.shared,
                  .shared_preloaded = targets.shared_preloaded,
                  .starts_once = targets.starts_once,
                  .prints_complete_lines = c_program_.bitcode.empty(),
                  .parameters = tree.parameters,
                  .files = sources_.get_files()};
  CompilationContext context{sources_,           options_, firmware_files_, tree, {}, targets.shared_preloaded,
                             targets.starts_once};
  for (const tree::FifoGroup& group : tree.fifos) {
    if (!group.is_used) continue;
    context.first_fifo_index[&group] = static_cast<unsigned>(program.fifos.size());
    program.fifos.insert(program.fifos.end(), group.members.begin(), group.members.end());
  }
  if (options_.emits_variable_info) add_shared_symbols(tree, program);
  for (const tree::Core& core : tree.cores) {
    program.cores.push_back({.name = core.name, .target = targets.get_core_target(core.name)});
  }
  std::vector<CoreObject> objects(program.cores.size());
  std::array<bool, kMaxCores> uses_host_files{};  // Indexed by process; set for hardware processes only.
  for_each_in_parallel(objects.size(), [&](unsigned core_index) {
    const tree::Core& core = tree.cores[core_index];
    if (core.external_module) return add_external_module(sources_, core, core_index, program);
    Ir ir(sources_, options_);
    Lowerer lowerer(context, core_index, program.cores[core_index], ir);
    lowerer.lower_core();
    if (core.is_hardware) {
      uses_host_files[core_index] = compile_to_logic(context, core_index, ir.finish_module(), c_program_, program);
    } else {
      objects[core_index] = compile_to_object(context, core_index, ir, c_program_, program.cores[core_index],
                                              lowerer.count_variable_registers());
    }
  });
  for (unsigned core_index = 0; core_index < objects.size(); ++core_index) {
    if (!tree.cores[core_index].is_hardware) link_core(context, core_index, objects[core_index], c_program_, program);
    if (uses_host_files[core_index]) add_file_fifos(core_index, program);
  }
  return program;
}

Compilation::Compilation(const std::vector<std::filesystem::path>& files,
                         const std::vector<std::filesystem::path>& include_directories, const Defines& defines,
                         const Options& options, const DryRun& dry_run)
    : options_(options) {
  std::map<SourceKind, std::vector<std::filesystem::path>> by_kind;
  for (const std::filesystem::path& file : files) {
    const SourceKind kind = get_source_kind(file);
    by_kind[kind == SourceKind::Cxx ? SourceKind::C : kind].push_back(file);
  }
  if (!by_kind[SourceKind::Executable].empty()) {
    executable_ = by_kind[SourceKind::Executable].front();
    if (files.size() > 1 || !defines.empty() || !options.hardware_functions.empty())
      throw InputError("{} is linked already, so it takes no other sources, no -D and no --hardware",
                       executable_.string());
    return;
  }
  CCompileRequest request{by_kind[SourceKind::C], by_kind[SourceKind::Assembly], by_kind[SourceKind::Object],
                          include_directories, defines};
  if (by_kind[SourceKind::Kumiko].empty()) {
    request.elaborate = [&](const CProgram& c_program) {
      Options elaboration_options = options;
      elaboration_options.emits_variable_info = false;
      elaboration_options.heap_bytes = kMaxMemoryBytes / 2;
      elaboration_options.c_recursion_stack_bytes = Options().c_recursion_stack_bytes;
      Program program = Checked(elaboration_options, {}, {}, c_program).generate_program({});
      std::string text = dry_run(program);
      return std::pair(std::move(program.cores.front()), std::move(text));
    };
    checked_ = std::make_unique<Checked>(options, by_kind[SourceKind::Kumiko], CCompileRequest{},
                                         compile_c(request, options, get_firmware_files()));
    return;
  }
  if (!options.hardware_functions.empty())
    throw InputError("--hardware is for a program in C alone; in a .kmk file, write `hardware` in place of `core`");
  checked_ = std::make_unique<Checked>(options, by_kind[SourceKind::Kumiko], request, CProgram{});
}

Compilation::~Compilation() = default;

std::string Compilation::get_warnings() const { return checked_ ? checked_->get_warnings() : ""; }

Program Compilation::generate_program(const Targets& targets) const {
  return checked_ ? checked_->generate_program(targets) : load_executable(executable_, options_, targets);
}

}  // namespace kumiko::compiler
