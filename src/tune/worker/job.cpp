#include "tune/worker/job.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/internals.hpp"
#include "base/text.hpp"
#include "runtime/compile_target.hpp"
#include "runtime/texture_state.hpp"
#include "tune/subject.hpp"

namespace kernsmith::detail {
namespace {

using Kind = Argument::Kind;

class JobWriter {
 public:
  explicit JobWriter(std::string folder) : folder_(std::move(folder)) {}

  Json array(const View& view) {
    std::string bytes(view.nbytes(), '\0');
    view.device().queue().download(bytes.data(), bytes.size(), view);
    const std::string name = fmt::format("array{}", hashes.size());
    // Only a change of the data must be noticed, and SHA-256 would take longer than all else here.
    hashes.push_back(std::hash<std::string>()(bytes));
    write_scratch_file(folder_ + "/" + name, bytes);
    return {{"file", name}, {"dtype", view.dtype()}, {"shape", view.shape()}};
  }

  Json texture(const Texture& given) {
    const TextureOptions& options = given.options();
    return {{"texels", array(given.read())},    {"is_writable", state_of(given)->is_writable},
            {"address", options.address},       {"filter", options.filter},
            {"normalized", options.normalized}, {"scaled", options.scaled},
            {"layered", options.layered},       {"channels", options.channels},
            {"software", options.software}};
  }

  Json argument(const std::string& name, const Argument& given, std::span<const Argument> all) {
    Json json{{"name", name}, {"kind", given.kind()}, {"dtype", given.dtype()}, {"count", given.count()}};
    if (given.kind() == Kind::Texture) json["texture"] = texture(given.as_texture());
    if (given.kind() == Kind::View) json.update(place(name, given.as_view(), all));
    if (given.kind() == Kind::Number || given.kind() == Kind::Numbers || given.kind() == Kind::Bytes) {
      const auto* bytes = static_cast<const std::uint8_t*>(given.data());
      json["bytes"] = std::vector(bytes, bytes + given.count() * size_of(given.dtype()));
    }
    return json;
  }

  Json memories = Json::array();
  std::vector<std::size_t> hashes;

 private:
  // The arrays of one buffer keep their distances, since they may overlap, and their alignment.
  Json place(const std::string& name, const View& view, std::span<const Argument> all) {
    if (!view.is_contiguous())
      fail<ArgumentError>("cannot tune with '{}', an array that is not contiguous; pass a copy", name);
    std::int64_t begin = view.offset();
    std::int64_t end = begin;
    for (const Argument& other : all) {
      if (other.kind() != Kind::View || other.as_view().buffer() != view.buffer() || !other.as_view().is_contiguous())
        continue;
      begin = std::min(begin, other.as_view().offset() / 256 * 256);
      end = std::max(end, other.as_view().offset() + other.as_view().nbytes());
    }
    const std::size_t index = std::find(buffers_.begin(), buffers_.end(), view.buffer()) - buffers_.begin();
    if (index == buffers_.size()) {
      buffers_.push_back(view.buffer());
      memories.push_back(array({view.buffer(), DType::UInt8, {end - begin}, {1}, begin}));
    }
    return {{"memory", index}, {"offset", view.offset() - begin}, {"dtype", view.dtype()}, {"shape", view.shape()}};
  }

  std::string folder_;
  std::vector<Buffer> buffers_;
};

Json save_dim3(const Dim3& extents) { return extents.given ? Json{extents.x, extents.y, extents.z} : Json(); }

Dim3 load_dim3(const Json& json) {
  return json.is_null() ? Dim3()
                        : Dim3(json[0].get<std::int64_t>(), json[1].get<std::int64_t>(), json[2].get<std::int64_t>());
}

}  // namespace

std::string write_job(const std::string& folder, const Tunable& tunable, const TuneOptions& options,
                      const Device& device, const std::vector<std::string>& names,
                      std::span<const Argument> arguments) {
  JobWriter writer(folder);
  Json job{
      {"arguments", Json::array()},
      {"variables", save_pairs(tunable.variables, [&](const View& view) { return writer.array(view); })},
      {"references", save_pairs(tunable.references, [&](const Texture& texture) { return writer.texture(texture); })},
      {"expected", save_pairs(options.expected, [&](const View& view) { return writer.array(view); })},
      {"ignore", each_of<Json>(options.ignore, save_text)},
      {"tolerance", options.rtol.value_or(-1)},
      {"absolute_tolerance", options.atol.value_or(-1)}};
  for (std::size_t i = 0; i < arguments.size(); ++i)
    job["arguments"].push_back(writer.argument(names[i], arguments[i], arguments));
  job["memories"] = writer.memories;
  const auto dump = [](const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); };
  const std::string hash = digest({dump(job), dump(writer.hashes), describe(options.reference)});
  job.update({{"source", save_text(tunable.source)},
              {"options", save_options(tunable.options)},
              {"kernel", tunable.kernel},
              {"device", device.id()},
              {"model", device_key(device)},
              {"target", compile_target(device.info())}});
  write_scratch_file(folder + "/job", dump(job));
  return hash;
}

Tunable tunable_of(const Json& job) {
  return {.source = load_text(job["source"]), .options = load_options(job["options"]), .kernel = job["kernel"]};
}

JobData::JobData(std::string folder, const Json& job, const Device& device)
    : folder_(std::move(folder)), device_(device) {
  for (const Json& memory : job["memories"]) {
    const Shape shape{memory["shape"][0].get<std::int64_t>() + 2 * margin_bytes};
    memories.push_back({empty(shape, DType::UInt8, device), empty(shape, DType::UInt8, device), memory["file"]});
  }
  reload();
  for (const Json& argument : job["arguments"]) arguments.push_back(load_argument(argument));
  for (const Json& pair : job["variables"]) globals.variables.emplace(load_text(pair[0]), load_array(pair[1]));
  for (const Json& pair : job["references"])
    globals.references.emplace(load_text(pair[0]), load_texture(load_text(pair[0]), pair[1]));
}

void JobData::reload() const {
  for (const Memory& memory : memories) {
    const std::string bytes = read_file(folder_ + "/" + memory.name);
    device_.queue().fill(memory.original, 0xa5);
    device_.queue().upload(memory.original.slice(0, margin_bytes, margin_bytes + std::ssize(bytes)), bytes.data(),
                           bytes.size());
  }
}

void JobData::restore(bool all) const {
  for (const Memory& memory : memories) {
    if (all || memory.is_written) device_.queue().copy(memory.live, memory.original);
  }
  for (const auto& [name, surface] : surfaces) surface.first.update(surface.second);
}

Array JobData::load_array(const Json& json) const {
  return asarray(read_file(folder_ + "/" + json["file"].get<std::string>()).data(), json["dtype"],
                 json["shape"].get<Shape>(), device_);
}

Texture JobData::load_texture(const std::string& name, const Json& json) {
  const TextureOptions options{json["address"].get<std::vector<AddressMode>>(),
                               json["filter"],
                               json["normalized"],
                               json["scaled"],
                               json["layered"],
                               json["channels"],
                               json["software"]};
  const Array texels = load_array(json["texels"]);
  if (!json["is_writable"].get<bool>()) return Texture(texels, options);
  return surfaces.emplace(name, std::pair(Surface(texels, options), texels)).first->second.first;
}

Argument JobData::load_argument(const Json& json) {
  const auto kind = json["kind"].get<Kind>();
  const auto count = json["count"].get<std::size_t>();
  if (kind == Kind::Null) return nullptr;
  if (kind == Kind::Local) return Local{count};
  if (kind == Kind::Texture) return textures_.emplace_back(load_texture(json["name"], json["texture"]));
  if (kind == Kind::View) {
    Memory& memory = memories[json["memory"].get<std::size_t>()];
    const View packed(memory.live.view().buffer(), json["dtype"], json["shape"].get<Shape>());
    const View view(packed.buffer(), packed.dtype(), packed.shape(), packed.strides(),
                    margin_bytes + json["offset"].get<std::int64_t>());
    return arrays.emplace(json["name"], std::pair(view, &memory)).first->second.first;
  }
  const auto given = json["bytes"].get<std::vector<std::uint8_t>>();
  const std::string& bytes = bytes_.emplace_back(given.begin(), given.end());
  return kind == Kind::Bytes ? Argument::bytes(bytes.data(), count)
                             : Argument::numbers(json["dtype"], bytes.data(), count);
}

Json save_sizes(const LaunchSizes& sizes) {
  const Geometry& geometry = sizes.geometry;
  return {save_dim3(geometry.threads), save_dim3(geometry.grid), save_dim3(geometry.block), geometry.shared,
          Json(sizes.locals)};
}

LaunchSizes load_sizes(const Json& json) {
  return {{load_dim3(json[0]), load_dim3(json[1]), load_dim3(json[2]), json[3]},
          json[4].get<std::map<std::string, std::size_t>>()};
}

}  // namespace kernsmith::detail
