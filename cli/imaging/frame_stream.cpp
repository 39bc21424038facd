#include "frame_stream.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <thread>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "io/load.hpp"

namespace kernsmith::cli {
namespace {

// Such as "f10.png" before "f2.png", as a shell sorts them.
bool is_misordered(std::string_view before, std::string_view after) {
  constexpr std::string_view digits = "0123456789";
  const std::size_t same = std::ranges::mismatch(before, after).in1 - before.begin();
  const std::size_t start = before.substr(0, same).find_last_not_of(digits) + 1;
  const auto end = [&](std::string_view name) { return std::min(name.find_first_not_of(digits, start), name.size()); };
  return before < after && end(before) > end(after) && end(after) > start && before[start] != '0' &&
         before.substr(end(before)) == after.substr(end(after));
}

}  // namespace

FrameStream::FrameStream(const std::vector<std::string>& paths, Device device) : paths_(paths), device_(device) {
  for (const std::string& path : paths) {
    const bool is_member = path.find(".npz:") != std::string::npos;
    if (!is_member && access(path.c_str(), R_OK) != 0) fail<FileError>("cannot read '{}': {}", path, errno_text(errno));
  }
  if (const auto at = std::ranges::adjacent_find(paths, is_misordered); at != paths.end()) {
    warn(fmt::format("'{}' comes before '{}'; frames are taken in the order given, and $(ls -v ...) sorts by number",
                     printable(at[0]), printable(at[1])));
  }
  open_ahead();
}

void FrameStream::open_ahead() {
  const std::size_t most = std::clamp(std::thread::hardware_concurrency(), 1U, 6U);
  while (ahead_.size() < most && taken_ + ahead_.size() < paths_.size()) {
    ahead_.push_back(std::async(std::launch::async, [&path = paths_[taken_ + ahead_.size()]] {
      auto file = std::make_unique<io::ImageFile>(path);
      io::HostArray page = file->page(0);
      return Opened(std::move(file), std::move(page));
    }));
  }
}

Frame FrameStream::first() {
  const std::optional<Frame> frame = next();
  if (!frame) throw InterruptedError("stopped");
  if (!frame->image) throw FileError(frame->error);
  return *frame;
}

std::optional<Frame> FrameStream::next() {
  if (is_at_end() || StopRequest::is_made()) return bar_.erase(), std::nullopt;
  Frame frame{count_++, ""};
  try {
    io::HostArray page;
    if (file_ && page_ < file_->page_count()) {
      page = file_->page(page_++);
    } else {
      std::future<Opened> opening = std::move(ahead_.front());
      ahead_.pop_front(), file_.reset();
      ++taken_, page_ = 1;
      open_ahead();
      std::tie(file_, page) = opening.get();
    }
    frame.image = io::to_device(page, device_);
  } catch (const FileError& error) {
    frame.error = error.what();
  }
  const std::int64_t pages = file_ ? file_->page_count() : 1;
  frame.name = pages > 1 ? fmt::format("{}[{}]", paths_[taken_ - 1], page_ - 1) : paths_[taken_ - 1];
  bar_.show((double(taken_ - 1) + double(page_ - 1) / double(pages)) / double(paths_.size()),
            fmt::format("frame {}", frame.number));
  return frame;
}

void FrameStream::skip(const std::string& why) {
  bar_.erase();
  fmt::print(stderr, "kernsmith: {}\n", why);
  ++skipped_;
}

void FrameStream::finish() {
  if (!is_at_end()) fail<InterruptedError>("stopped after frame {}; the results up to there are written", count_ - 1);
  if (skipped_ > 0)
    fail<FileError>("{} could not be used; the results of the others are written", format_count(skipped_, "frame"));
}

}  // namespace kernsmith::cli
