#include <charconv>

#include "base/text.hpp"
#include "io/elements.hpp"
#include "io/image/tiff_checksum.hpp"
#include "io/image/tiff_page.hpp"
#include "io/refusal.hpp"

namespace kernsmith::io {
namespace {

class BlockReader final : public TiffReader {
 public:
  BlockReader(const InputFile& file, std::uint32_t kind)
      : file_bytes_(file.size()), handle_(file), page_(find_pages(kind)) {
    warn_of_orientation(handle_.field<std::uint16_t>(TIFFTAG_ORIENTATION));
    // Beyond 4 GB, ImageJ lists only a stack's first page.
    const std::string_view description = handle_.field<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");
    const std::size_t at = description.find("\nimages=");
    std::size_t claimed = 0;
    if (description.starts_with("ImageJ=") && at != description.npos)
      std::from_chars(description.data() + at + 8, description.data() + description.size(), claimed);
    if (claimed > pages_.size())
      fail<Refusal>("it lists only {} of ImageJ's {} images; save them as a sequence of files", pages_.size(), claimed);
  }

  std::int64_t page_count() const override { return std::ssize(pages_); }
  bool has_masks() const override { return has_masks_; }
  Shape shape() const override { return page_.shape(); }
  DType dtype() const override { return page_.dtype; }
  TiffTags tags() const override { return handle_.tags(); }

  void turn_to(std::int64_t page) override { page_ = page_at(pages_.at(page)), held_ = -1; }

  void read_rows(std::int64_t first, std::int64_t count, HostArray& rows) override {
    rows.dtype = page_.dtype, rows.shape = image_shape(count, page_.width, page_.channels);
    rows.data.clear();
    reserve(rows);
    const std::int64_t pixel_bytes = page_.channels * std::int64_t(size_of(page_.dtype)), pitch = page_.block_pitch();
    for (std::int64_t y = first; y < first + count; ++y) {
      hold(y / page_.block_height);
      rows.data.resize((y - first + 1) * page_.width * pixel_bytes);
      for (std::int64_t i = 0; i < std::ssize(blocks_); ++i) {
        const std::int64_t left = i % page_.blocks_across() * page_.block_width, plane = i / page_.blocks_across();
        std::byte* to = &rows.data[((y - first) * page_.width + left) * pixel_bytes];
        const std::int64_t pixels = std::min(page_.block_width, page_.width - left);
        if (blocks_[i]) {
          page_.unpack(to, &blocks_[i][y % page_.block_height * pitch], pixels, plane);
        } else {
          fill_absent(to, pixels, plane);
        }
      }
    }
  }

 private:
  TiffPage page_at(std::uint64_t offset) {
    handle_.check(TIFFSetSubDirectory(handle_.get(), offset) != 0);
    return {handle_, file_bytes_};
  }

  TiffPage find_pages(std::uint32_t wanted) {
    std::optional<TiffPage> first;
    std::size_t others = 0;
    for (;; handle_.check(TIFFReadDirectory(handle_.get()) != 0)) {
      const auto kind = handle_.field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK);
      has_masks_ |= kind == FILETYPE_MASK;
      if (kind == wanted) {
        const TiffPage page(handle_, file_bytes_);
        if (!first) first = page;
        const bool is_alike = page.shape() == first->shape() && page.dtype == first->dtype;
        is_alike ? pages_.push_back(TIFFCurrentDirOffset(handle_.get())) : void(++others);
      }
      if (TIFFLastDirectory(handle_.get()) != 0) break;
    }
    if (!first) throw Refusal("it holds only previews, as a camera's raw file does; develop it, and save it as TIFF");
    if (others > 0)
      warn(fmt::format("a TIFF has {} of another size or type than its first, left out", format_count(others, "page")));
    return page_at(pages_[0]);
  }

  // Decodes a row of blocks. One that a sparse file leaves out stays null.
  void hold(std::int64_t down) {
    if (std::exchange(held_, -1) != down) {
      const std::int64_t across = page_.blocks_across(), bytes = page_.block_pitch() * page_.stored_rows(down);
      blocks_.resize(across * page_.planes());
      for (std::int64_t i = 0; i < std::ssize(blocks_); ++i) {
        const auto index = static_cast<std::uint32_t>((i / across * page_.blocks_down() + down) * across + i % across);
        blocks_[i].reset();
        if (TIFFGetStrileByteCount(handle_.get(), index) == 0) continue;
        blocks_[i] = std::make_unique_for_overwrite<std::byte[]>(bytes);
        const auto decode = page_.is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
        handle_.check(decode(handle_.get(), index, blocks_[i].get(), bytes) == bytes);
        verify_checksum(handle_, page_, index, {blocks_[i].get(), static_cast<std::size_t>(bytes)});
      }
      if (std::count(blocks_.begin(), blocks_.end(), nullptr) > 0)
        absent_ = element_bytes(handle_.tags().nodata.value_or(0));
    }
    held_ = down;
  }

  std::vector<std::byte> element_bytes(double value) const {
    HostArray one = allocate(page_.dtype, {1});
    with_element_type(page_.dtype, [&]<class T>(T zero) { set_element(one, 0, narrow<T>(value).value_or(zero)); });
    return one.data;
  }

  void fill_absent(std::byte* to, std::int64_t pixels, std::int64_t plane) const {
    const std::int64_t stride = page_.planes();
    for (std::int64_t i = 0; i < pixels * page_.channels / stride; ++i)
      std::ranges::copy(absent_, to + (i * stride + plane) * absent_.size());
  }

  std::uint64_t file_bytes_;
  TiffHandle handle_;
  /// Where their directories are.
  std::vector<std::uint64_t> pages_;
  bool has_masks_ = false;
  TiffPage page_;
  std::int64_t held_ = -1;
  std::vector<std::unique_ptr<std::byte[]>> blocks_;
  std::vector<std::byte> absent_;
};

}  // namespace

std::unique_ptr<TiffReader> TiffReader::open(const InputFile& file) { return std::make_unique<BlockReader>(file, 0); }

std::unique_ptr<TiffReader> TiffReader::open_masks(const InputFile& file) {
  return std::make_unique<BlockReader>(file, FILETYPE_MASK);
}

}  // namespace kernsmith::io
