#pragma once

#include "base/files.hpp"
#include "solvers/ode/run/solver.hpp"

namespace kernsmith::ode {

/// For `Options::save` and `Options::save_runs`: what the file starts with, and what a batch adds. All are empty if
/// there is no such file. The first throws FileError for a name that tells no format.
std::array<std::string, 2> file_heads(const Job& job);
std::array<std::string, 2> file_parts(const Job& job, const Batch& batch);

/// How far a file is written.
struct FileMark {
  std::int64_t length = 0;
  std::string ending = {};  ///< The digest of the last 64 KiB.
};

/// A file that grows, and gets its name when it is whole. Every member throws FileError.
class GrowingFile {
 public:
  /// It is gone unless it is finished.
  explicit GrowingFile(std::string path);
  /// It lies beside its place as NAME.partial, and goes on after what `mark` describes.
  /// `may_be_whole` if it may have its name by now.
  GrowingFile(std::string path, const FileMark& mark, bool may_be_whole);

  void append(std::string_view bytes);
  /// Returns once all of it would survive a crash.
  FileMark secure();
  void finish();

 private:
  [[noreturn]] void refuse() const;

  std::string path_;
  std::unique_ptr<OutputFile> plain_;
  Descriptor partial_;
  std::int64_t length_ = 0;
};

}  // namespace kernsmith::ode
