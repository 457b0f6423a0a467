#include "harness/cli/output.h"

#include "core/error.h"
#include "core/text.h"

#include <unistd.h>

#include <cstring>

namespace ulpscope {

Flags outputFlags(const std::vector<std::string> &forms) {
  static const std::map<std::string, std::string> names{
      {"json", "JSON"}, {"html", "an HTML page"}, {"markdown", "Markdown"}, {"csv", "CSV"}, {"junit", "JUnit XML"}};
  Flags flags(forms.size());
  std::ranges::transform(forms, flags.begin(), [](const std::string &form) {
    return Flag{form, "FILE", "write " + names.at(form) + "; - is standard output"};
  });
  return flags;
}

void checkOutputs(const Arguments &arguments) {
  namespace files = std::filesystem;
  std::vector<std::string> taken{arguments.store()};
  for (const char *flag : {"budgets", "config", "inputs-file", "kernel", "baseline"})
    taken.push_back(arguments.text(flag));
  taken.insert(taken.end(), arguments.positional.begin(), arguments.positional.end());
  for (const char *form : {"json", "html", "markdown", "csv", "junit", "output"}) {
    const std::string path = arguments.text(form);
    const auto same = [&](const std::string &other) {
      return !other.empty() &&
             files::weakly_canonical(files::absolute(other)) == files::weakly_canonical(files::absolute(path));
    };
    if (path.empty())
      continue;
    if (!files::is_character_file(path) && std::ranges::any_of(taken, same))
      throw UserError("--{} {}: this command already reads or writes that file", form, path);
    if (path != "-" &&
        (files::is_directory(path) ||
         access((files::exists(path) ? files::path(path) : files::absolute(path).parent_path()).c_str(), W_OK) != 0))
      throw UserError("cannot write {}: {}", path, files::is_directory(path) ? "it is a folder" : std::strerror(errno));
    taken.push_back(path);
  }
}

void writeOutputs(const Arguments &arguments, const std::map<std::string, std::function<std::string()>> &forms) {
  checkOutputs(arguments);
  bool printed = false;
  for (const auto &[form, content] : forms) {
    if (arguments.has(form))
      writeText(arguments.text(form), content());
    printed |= arguments.text(form) == "-";
  }
  if (!printed)
    writeText("-", forms.at("")());
}

} // namespace ulpscope
