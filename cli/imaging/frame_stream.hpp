#pragma once

#include <deque>
#include <future>
#include <kernsmith/array.hpp>

#include "io/image/image_file.hpp"
#include "progress_bar.hpp"

namespace kernsmith::cli {

struct Frame {
  /// From 0, over all files.
  std::int64_t number = 0;
  /// The path, with [PAGE] after it if the file has several.
  std::string name;
  /// Unset if it cannot be read, and then `error` says why.
  std::optional<Array> image = {};
  std::string error = {};
};

/// The frames of files in their order, with a progress bar. A few files are decoded ahead on other threads. Ctrl-C ends
/// the stream, so that what is done can be written.
class FrameStream {
 public:
  /// Throws FileError if a file is missing, and warns if their numbers are out of order.
  FrameStream(const std::vector<std::string>& paths, Device device);

  /// Throws FileError if it cannot be read.
  Frame first();
  std::optional<Frame> next();
  /// The last that `next` gave has no frame after it.
  bool is_at_end() const { return ahead_.empty() && (!file_ || page_ == file_->page_count()); }

  /// Reports a frame that is passed over.
  void skip(const std::string& why);
  /// Makes room for other output.
  void erase_bar() { bar_.erase(); }
  /// Throws if frames were passed over, or Ctrl-C cut the stream short.
  void finish();

 private:
  using Opened = std::pair<std::unique_ptr<io::ImageFile>, io::HostArray>;
  void open_ahead();

  const std::vector<std::string>& paths_;
  Device device_;
  std::deque<std::future<Opened>> ahead_;
  std::unique_ptr<io::ImageFile> file_;
  std::size_t taken_ = 0;
  std::int64_t page_ = 0, count_ = 0, skipped_ = 0;
  ProgressBar bar_;
  StopRequest stop_;
};

}  // namespace kernsmith::cli
