#include "io/npz.hpp"

#include "io/refusal.hpp"

#ifdef KERNSMITH_HAS_LIBZIP

#include <fcntl.h>
#include <unistd.h>
#include <zip.h>

#include <algorithm>
#include <cerrno>
#include <memory>

#include "base/text.hpp"
#include "io/elements.hpp"
#include "io/npy.hpp"
#include "io/npy_header.hpp"

namespace kernsmith::io {
namespace {

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;
using Member = std::unique_ptr<zip_file_t, decltype(&zip_fclose)>;
using Source = std::unique_ptr<zip_source_t, decltype(&zip_source_free)>;

constexpr std::size_t chunk_size = 1 << 20;

Source checked(zip_source_t* source) {
  if (source == nullptr) throw std::bad_alloc();
  return {source, zip_source_free};
}

/// The archive holds a reference of its own to `source`.
Archive open_source(const Source& source, int flags) {
  Archive archive(zip_open_from_source(source.get(), flags, nullptr), zip_discard);
  if (archive) zip_source_keep(source.get());
  return archive;
}

Archive open_archive(const InputFile& file) {
  if (file.descriptor() < 0) {
    return open_source(checked(zip_source_buffer_create(file.piped().data(), file.size(), 0, nullptr)), ZIP_RDONLY);
  }
  // libzip closes the descriptor if it succeeds.
  const int copy = fcntl(file.descriptor(), F_DUPFD_CLOEXEC, 0);
  if (copy < 0) throw Refusal(errno_text(errno));
  Archive archive(zip_fdopen(copy, 0, nullptr), zip_discard);
  if (!archive) close(copy);
  return archive;
}

zip_stat_t find_member(zip_t* archive, const std::string& wanted) {
  std::vector<std::string_view> names;
  zip_stat_t found{};
  for (zip_int64_t index = 0, count = zip_get_num_entries(archive, 0); index < count; ++index) {
    zip_stat_t member;
    if (zip_stat_index(archive, index, 0, &member) != 0) throw Refusal(zip_strerror(archive));
    const std::string_view name = member.name;
    if (name.starts_with("xl/")) throw Refusal("it is an Excel workbook (xlsx); save the sheet as CSV");
    if (name == "content.xml") throw Refusal("it is an OpenDocument file; save the sheet as CSV");
    if (!name.ends_with(".npy")) continue;
    names.push_back(name.substr(0, name.size() - 4));
    if (wanted.empty() || wanted == names.back() || wanted == name) found = member;
  }
  if (names.empty()) throw Refusal("it is a zip archive with no .npy arrays in it");
  if (found.name == nullptr) fail<Refusal>("it has no array '{}'; it holds {}", wanted, join(names, ", "));
  if (wanted.empty() && names.size() > 1) {
    fail<Refusal>("it holds {} arrays ({}); pick one as FILE.npz:NAME", names.size(), join(names, ", "));
  }
  return found;
}

Archive open_whole_archive(const InputFile& file) {
  Archive archive = open_archive(file);
  if (!archive) throw Refusal("it is a truncated or damaged zip archive");
  return archive;
}

/// `use` gets a ReadNext and the size, and must read all of it.
template <class Use>
auto read_member(const InputFile& file, zip_t* archive, const std::string& name, const Use& use) {
  const zip_stat_t status = find_member(archive, name);
  if (status.comp_method != ZIP_CM_STORE && status.comp_method != ZIP_CM_DEFLATE) {
    fail<Refusal>("'{}' is compressed with zip method {}; expected stored or deflated", status.name,
                  status.comp_method);
  }
  const std::uint64_t ratio = status.comp_method == ZIP_CM_STORE ? 1 : max_deflate_ratio;
  if (status.comp_size > file.size() || status.size / ratio > status.comp_size) {
    fail<Refusal>("the archive is damaged: it is too small for the {} of '{}'", format_bytes(status.size), status.name);
  }
  const Member member(zip_fopen_index(archive, status.index, 0), zip_fclose);
  if (!member) fail<Refusal>("'{}' cannot be opened: {}", status.name, zip_strerror(archive));

  const auto read_some = [&](void* destination, std::size_t count) {
    const zip_int64_t got = zip_fread(member.get(), destination, std::min(count, chunk_size));
    if (got < 0) fail<Refusal>("'{}' is damaged: {}", status.name, zip_file_strerror(member.get()));
    return got;
  };
  const auto read = [&](void* destination, std::size_t count) {
    for (std::size_t done = 0, got = 0; done < count; done += got) {
      got = read_some(static_cast<char*>(destination) + done, count - done);
      if (got == 0) fail<Refusal>("'{}' is truncated", status.name);
    }
  };
  auto content = use(read, status.size);
  // libzip compares the checksum only on reaching the end.
  char extra = 0;
  if (read_some(&extra, 1) != 0) fail<Refusal>("'{}' is longer than the archive says", status.name);
  return content;
}

void add_member(zip_t* archive, const std::string& name, std::string_view header, std::string_view elements) {
  const auto fragment = [](std::string_view bytes) {
    return zip_buffer_fragment_t{reinterpret_cast<zip_uint8_t*>(const_cast<char*>(bytes.data())), bytes.size()};
  };
  const zip_buffer_fragment_t fragments[] = {fragment(header), fragment(elements)};
  const Source source = checked(zip_source_buffer_fragment(archive, fragments, elements.empty() ? 1 : 2, 0));
  const zip_int64_t index = zip_file_add(archive, (name + ".npy").c_str(), source.get(), ZIP_FL_ENC_UTF_8);
  if (index < 0) fail<Refusal>("the array '{}' cannot be added: {}", name, zip_strerror(archive));
  zip_source_keep(source.get());
  zip_set_file_compression(archive, index, ZIP_CM_STORE, 0);
}

void copy_to_file(zip_source_t* source, OutputFile& file) {
  std::string chunk(chunk_size, '\0');
  zip_int64_t count = zip_source_open(source);
  while (count >= 0 && (count = zip_source_read(source, chunk.data(), chunk.size())) > 0) {
    file.write(std::string_view(chunk).substr(0, count));
  }
  if (count < 0) throw Refusal(zip_error_strerror(zip_source_error(source)));
}

}  // namespace

void require_npz_support() {}

HostArray read_npz(const InputFile& file, const std::string& name, std::optional<DType> wanted) {
  return read_member(file, open_whole_archive(file).get(), name,
                     [&](const ReadNext& read, std::uint64_t size) { return read_npy(read, size, wanted); });
}

std::optional<std::vector<char>> read_npz_pickle(const InputFile& file, const std::string& name) {
  const Archive archive = open_whole_archive(file);
  if (zip_name_locate(archive.get(), (name + ".npy").c_str(), 0) < 0) return std::nullopt;
  return read_member(file, archive.get(), name, read_npy_pickle);
}

void write_npz(const std::string& path, const std::vector<NamedArray>& arrays) {
  if (arrays.empty()) throw Refusal("an archive needs at least one array");
  OutputFile file(path);
  // libzip seeks in what it writes, so the archive is put together in memory.
  const Source buffer = checked(zip_source_buffer_create(nullptr, 0, 0, nullptr));
  Archive archive = open_source(buffer, ZIP_TRUNCATE);
  if (!archive) throw std::bad_alloc();
  std::vector<std::string> headers(arrays.size());
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const auto& [name, array] = arrays[i];
    if (name.empty()) throw Refusal("an array has no name");
    if (std::ranges::count(arrays, name, &NamedArray::name) > 1) fail<Refusal>("two arrays are called '{}'", name);
    headers[i] = format_npy_header(array->dtype, array->shape);
    add_member(archive.get(), name, headers[i], bytes_of(*array));
  }
  zip_t* const closing = archive.release();
  if (zip_close(closing) != 0) {
    archive.reset(closing);
    throw Refusal(zip_strerror(closing));
  }
  copy_to_file(buffer.get(), file);
  file.commit();
}

}  // namespace kernsmith::io

#else

namespace kernsmith::io {

void require_npz_support() {
  throw Refusal(
      "this build lacks libzip, which .npz and other zip archives need; use .npy, or rebuild with libzip-dev");
}

HostArray read_npz(const InputFile&, const std::string&, std::optional<DType>) {
  require_npz_support();
  return {};
}

std::optional<std::vector<char>> read_npz_pickle(const InputFile&, const std::string&) {
  require_npz_support();
  return {};
}

void write_npz(const std::string&, const std::vector<NamedArray>&) { require_npz_support(); }

}  // namespace kernsmith::io

#endif
