// Copies the files of a `verilog` process, and all that they refer to, into one self-contained directory tree.
#include "compiler/frontend/verilog/source_collector.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <optional>
#include <set>

#include <fmt/format.h>

#include "compiler/frontend/verilog/computed_names.hpp"
#include "support/error.hpp"
#include "support/verilog_lexer.hpp"
#include "support/verilog_sources.hpp"

namespace kumiko::verilog {
namespace fs = std::filesystem;
namespace {

constexpr std::uint64_t kMaxFileBytes = 16 << 20;
constexpr std::array<std::string_view, 5> kDataExtensions = {".hex", ".mem", ".bin", ".dat", ".txt"};

// File names go into the tools' scripts unquoted, so any other byte is spelled in hexadecimal.
std::string escape_file_name(const std::string& name) {
  std::string escaped;
  for (const unsigned char character : name) {
    const bool is_safe = std::isalnum(character) != 0 || character == '_' ||
                         (!escaped.empty() && (character == '.' || character == '-'));
    escaped += is_safe ? std::string(1, static_cast<char>(character)) : fmt::format("_{:02x}", character);
  }
  return escaped;
}

// Returns true for the names of the generated Verilog and memory images.
bool is_reserved_name(const std::string& name) {
  return name.starts_with(kGeneratedPrefix) || name == "shared.hex" || name.ends_with(".shared.hex") ||
         name.ends_with(".code.hex") || name.ends_with(".data.hex") || name.ends_with(".boot.hex");
}

// Verilator drops the last word of a file that ends without a newline.
std::string read_data_file(const fs::path& path) {
  std::string text = read_text_file(path, kMaxFileBytes);
  if (!text.ends_with('\n')) text += '\n';
  return text;
}

// Also true for the value of a macro such as `define CONFIGURATION "large.vh", which another file may include.
bool is_include_name(std::span<const Token> tokens, std::size_t index) {
  return get_token(tokens, index - 1).text == "`include" ||
         (get_token(tokens, index - 2).text == "`define" && is_header_name(tokens[index].get_string_value()));
}

class SourceCollector {
 public:
  SourceCollector(const std::vector<fs::path>& listed_files, const fs::path& program_directory, FileSet& design_files)
      : listed_files_(listed_files), design_files_(design_files) {
    for (const fs::path& path : listed_files) add_search_directory(path.parent_path());
    add_search_directory(program_directory);
    add_search_directory(".");
  }

  FileSet collect_files() {
    for (const fs::path& path : listed_files_)
      if (!is_data_file(path)) load_source(path);
    // A header is copied under the name by which it is included, so the sources go first.
    for (const fs::path& path : listed_files_)
      if (is_source_name(path.string())) copy_source(path, path.filename());
    std::vector<std::string> compiled_names;
    for (const fs::path& path : listed_files_) {
      if (is_data_file(path)) {
        copy_listed_data(path);
      } else if (is_source_name(path.string()) || !included_paths_.contains(fs::canonical(path))) {
        const std::string name = copy_source(path, path.filename());
        if (std::ranges::find(compiled_names, name) == compiled_names.end()) compiled_names.push_back(name);
      }
    }
    if (computes_names_) copy_computed_data();
    if (list_user_sources(files_) != compiled_names) set_user_sources(files_, compiled_names);
    return files_;
  }

 private:
  struct SourceFile {
    fs::path directory;
    std::string text;
    std::vector<Token> tokens;
    std::optional<std::string> name;  // In the output.
    bool is_being_copied = false;
  };

  static bool is_data_file(const fs::path& path) {
    return !is_source_name(path.string()) && !is_header_name(path.string());
  }

  void add_search_directory(const fs::path& directory) {
    const fs::path canonical = fs::weakly_canonical(fs::current_path() / directory);
    if (std::ranges::find(search_directories_, canonical) == search_directories_.end())
      search_directories_.push_back(canonical);
  }

  [[nodiscard]] std::optional<fs::path> resolve_reference(const SourceFile& referrer, std::string_view name) const {
    std::error_code not_found;
    if (fs::is_regular_file(referrer.directory / name, not_found)) return referrer.directory / name;
    for (const fs::path& directory : search_directories_)
      if (fs::is_regular_file(directory / name, not_found)) return directory / name;
    return std::nullopt;
  }

  void load_source(const fs::path& path) {
    const auto [entry, is_new] = sources_.try_emplace(fs::canonical(path));
    if (!is_new) return;
    SourceFile& source = entry->second;
    source.directory = path.parent_path();
    source.text = read_text_file(path, kMaxFileBytes);
    source.tokens = tokenize(source.text);
    for (std::size_t index = 0; index < source.tokens.size(); ++index) {
      const Token& token = source.tokens[index];
      // INIT_FILE is the parameter from which an iCE40's RAM primitive reads its contents.
      computes_names_ = computes_names_ || token.text == "INIT_FILE" ||
                        (is_readmem_argument(source.tokens, index) && token.kind != Token::Kind::String);
      if (token.kind != Token::Kind::String || !is_include_name(source.tokens, index)) continue;
      if (const auto included = resolve_reference(source, token.get_string_value())) {
        included_paths_.insert(fs::canonical(*included));
        load_source(*included);
      }
    }
  }

  // Returns a name that is unused, or that already has `contents`.
  [[nodiscard]] std::string choose_name(const fs::path& reference, const std::optional<std::string>& contents) const {
    fs::path path = reference.lexically_normal();
    if (!std::ranges::all_of(
            path, [](const fs::path& component) { return escape_file_name(component) == component.native(); }))
      path = escape_file_name(path.filename());
    std::string name = path;
    for (unsigned copy = 2; is_reserved_name(name) || (design_files_.contains(name) && design_files_[name] != contents);
         ++copy)
      name = fmt::format("user_{}_{}{}", path.stem().string(), copy, path.extension().string());
    return name;
  }

  void store_file(const std::string& name, const std::string& contents) {
    files_[name] = design_files_[name] = contents;
  }

  std::string copy_data(const fs::path& path, const fs::path& reference) {
    const std::string contents = read_data_file(path);
    const std::string name = choose_name(reference, contents);
    store_file(name, contents);
    copied_data_.insert(fs::canonical(path));
    return name;
  }

  // No string literal contains the complete `reference`, so the file cannot be renamed.
  void copy_data_as(const fs::path& path, const fs::path& reference) {
    const bool is_referenced = copied_data_.contains(fs::canonical(path));
    if (copy_data(path, reference) != reference && !is_referenced)
      throw InputError("{} cannot be copied to hdl/{}; rename it, or give $readmem its name as one string",
                       path.string(), reference.string());
  }

  void copy_listed_data(const fs::path& path) {
    const fs::path absolute = fs::canonical(fs::absolute(path).parent_path()) / path.filename();
    const auto base = std::ranges::find_if(search_directories_, [&](const fs::path& directory) {
      return *absolute.lexically_relative(directory).begin() != "..";
    });
    copy_data_as(path, base == search_directories_.end() ? path.filename() : absolute.lexically_relative(*base));
  }

  void copy_computed_data() {
    std::set<std::string> copied_names;
    for (const fs::path& directory : search_directories_)
      for (const std::string& name : find_computed_names(directory, name_literals_))
        if (copied_names.insert(name).second) copy_data_as(directory / name, name);
  }

  // Returns the output name of the file that the string literal source.tokens[index] refers to, if any.
  std::optional<std::string> copy_referenced_file(const SourceFile& source, std::size_t index) {
    const std::string_view literal = source.tokens[index].get_string_value();
    const std::optional<fs::path> path = resolve_reference(source, literal);
    if (is_include_name(source.tokens, index)) return path ? std::optional(copy_source(*path, literal)) : std::nullopt;
    const std::string_view task = get_token(source.tokens, index - 2).text;
    if (!is_readmem_argument(source.tokens, index) && (!computes_names_ || task == "$fopen" || task == "$dumpfile"))
      return std::nullopt;
    if (path && is_data_file(*path)) return copy_data(*path, literal);
    name_literals_.emplace(literal);
    return std::nullopt;
  }

  std::string copy_source(const fs::path& path, const fs::path& reference) {
    SourceFile& source = sources_.at(fs::canonical(path));
    // In a cycle of includes, the name is needed before the rewritten text is known.
    if (!source.name && source.is_being_copied)
      store_file(source.name.emplace(choose_name(reference, std::nullopt)), "");
    if (source.name) return *source.name;
    source.is_being_copied = true;
    std::string text;
    const char* copied_end = source.text.data();
    for (std::size_t index = 0; index < source.tokens.size(); ++index) {
      const Token& token = source.tokens[index];
      if (token.kind != Token::Kind::String) continue;
      if (const auto name = copy_referenced_file(source, index)) {
        text.append(copied_end, token.text.begin()).append('"' + *name + '"');
        copied_end = token.text.end();
      }
    }
    text.append(source.text, static_cast<std::size_t>(copied_end - source.text.data()));
    if (!source.name) source.name = choose_name(reference, text);
    store_file(*source.name, text);
    return *source.name;
  }

  const std::vector<fs::path>& listed_files_;
  FileSet& design_files_;
  std::vector<fs::path> search_directories_;
  std::map<fs::path, SourceFile> sources_;  // By canonical path, like included_paths_ and copied_data_.
  std::set<fs::path> included_paths_;
  std::set<fs::path> copied_data_;
  bool computes_names_ = false;          // Some $readmem takes a parameter, a macro or an expression.
  std::set<std::string> name_literals_;  // String literals that may be part of such a name.
  FileSet files_;
};

}  // namespace

void check_listed_file(const fs::path& path) {
  if (!is_source_name(path.string()) && !is_header_name(path.string()) &&
      std::ranges::find(kDataExtensions, path.extension().string()) == kDataExtensions.end())
    throw InputError("its name must end in .v, .sv, .vh or .svh, or for a $readmem file in {}",
                     fmt::join(kDataExtensions, ", "));
  read_text_file(path, kMaxFileBytes);
}

FileSet collect_sources(const std::vector<fs::path>& listed_files, const fs::path& program_directory,
                        FileSet& design_files) {
  return SourceCollector(listed_files, program_directory, design_files).collect_files();
}

}  // namespace kumiko::verilog
