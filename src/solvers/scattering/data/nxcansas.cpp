// NXcanSAS: HDF5 with groups of the class SASdata within those of the class SASentry.
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/isolation.hpp"
#include "base/text.hpp"
#include "io/refusal.hpp"
#include "solvers/scattering/data/hdf5.hpp"
#include "solvers/scattering/data/readers.hpp"

namespace kernsmith::scattering {
namespace {

// Writers differ in what they call an attribute.
std::string first_attribute(const Hdf5Node& node, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const std::vector<std::string> found = node.attribute(name); !found.empty()) return found[0];
  }
  return {};
}

std::vector<Hdf5Node> groups(const Hdf5Node& parent, std::string_view kind) {
  std::vector<Hdf5Node> found;
  for (const std::string& name : parent.names()) {
    if (parent.has(name) && first_attribute(parent[name], {"canSAS_class", "SAS_class", "NX_class"}) == kind)
      found.push_back(parent[name]);
  }
  return found;
}

class Curve {
 public:
  Curve(const Hdf5Node& group, const DataOptions& options) : group_(group), options_(options) {}

  Data read() {
    const std::string signal = first_attribute(group_, {"signal"});
    const Hdf5Node intensity = group_[signal.empty() ? "I" : signal];
    Hdf5Node::Numbers numbers = intensity.numbers();
    shape_ = numbers.shape;
    std::erase(shape_, 1);
    size_ = numbers.values.size();
    Data data{.intensity = std::move(numbers.values)};
    std::string deviation = first_attribute(intensity, {"uncertainties", "uncertainty"});
    if (deviation.empty()) deviation = first_attribute(group_, {"I_uncertainties", "I_uncertainty"});
    data.uncertainty = column(deviation.empty() && group_.has("Idev") ? "Idev" : deviation);
    const std::string unit = first_attribute(intensity, {"units", "unit"});
    const std::optional<double> absolute = intensity_factor(unit);
    data.unit = absolute ? "1/cm" : printable(unit);
    for (std::vector<double>* values : {&data.intensity, &data.uncertainty}) {
      for (double& value : *values) value *= absolute.value_or(1);
    }
    read_points(data.points);
    // Masked points are kept as gaps, which a fit leaves out.
    std::string mask = first_attribute(group_, {"mask"});
    for (const char* name : {"Mask", "mask"}) mask = !group_.has(mask) && group_.has(name) ? name : mask;
    const std::vector<double> masked = column(group_.has(mask) ? mask : "");
    for (std::size_t i = 0; i < masked.size(); ++i) data.intensity[i] = masked[i] != 0 ? NAN : data.intensity[i];
    return data;
  }

 private:
  // A value for each point. One for all, or for each along an `axis` of an image, is repeated.
  std::vector<double> column(const std::string& name, std::size_t axis = 0) const {
    if (name.empty()) return {};
    std::vector<double> values = group_[name].numbers().values;
    if (values.size() == size_) return values;
    const bool is_axis = shape_.size() == 2 && values.size() == shape_[axis];
    if (!is_axis && values.size() != 1)
      fail<io::Refusal>("{} has {} values, and the intensity has {}", printable(name), values.size(), size_);
    std::vector<double> all(size_);
    for (std::size_t i = 0; i < size_; ++i) all[i] = values[!is_axis ? 0 : axis == 0 ? i / shape_[1] : i % shape_[1]];
    return all;
  }

  std::vector<double> in_q_unit(std::vector<double> values, const std::string& name) {
    if (const std::string own = first_attribute(group_[name], {"units", "unit"}); !own.empty()) unit_ = own;
    const double factor = q_factor(printable(name), unit_, options_);
    for (double& value : values) value *= factor;
    return values;
  }

  std::vector<double> q_column(const std::string& name, std::size_t axis = 0) {
    return group_.has(name) ? in_q_unit(column(name, axis), name) : std::vector<double>();
  }

  void read_points(Points& points) {
    if (group_.has("Qx")) {
      const std::vector<std::string> axes = group_.attribute("I_axes");
      const bool x_is_first = !axes.empty() && axes[0].starts_with("Qx");
      points.q = q_column("Qx", x_is_first ? 0 : 1);
      points.qy = in_q_unit(column("Qy", x_is_first ? 1 : 0), "Qy");
      points.dq = q_column(group_.has("Qxdev") ? "Qxdev" : "dQx");
      points.dq_tangential = q_column(group_.has("Qydev") ? "Qydev" : "dQy");
      return;
    }
    points.q = in_q_unit(group_["Q"].numbers().values, "Q");
    if (shape_.size() == 2 && points.q.size() == 2 * size_) {
      points.qy.assign(points.q.begin() + static_cast<std::ptrdiff_t>(size_), points.q.end());
      points.q.resize(size_);
      return;
    }
    if (points.q.size() != size_ || shape_.size() > 1)
      fail<io::Refusal>("Q has {} values, and the intensity has {} on {} axes; expected one curve or one image",
                        points.q.size(), size_, shape_.size());
    const std::string named =
        first_attribute(group_["Q"], {"resolutions", "resolution", "uncertainties", "uncertainty"});
    points.dq = q_column(named.empty() || named.starts_with("dQl") || named.starts_with("dQw") ? "Qdev" : named);
    points.slit_length = q_column("dQl");
    points.slit_width = q_column("dQw");
  }

  const Hdf5Node& group_;
  const DataOptions& options_;
  std::vector<std::uint64_t> shape_;
  std::size_t size_ = 0;
  std::string unit_;
};

std::vector<Data> read_entries(const std::string& path, const DataOptions& options) {
  std::vector<Data> all;
  for (const Hdf5Node& entry : groups(Hdf5Node(path), "SASentry")) {
    const std::vector<std::string> title = entry.has("title") ? entry["title"].strings() : std::vector<std::string>();
    for (const Hdf5Node& group : groups(entry, "SASdata"))
      all.emplace_back(Curve(group, options).read()).title = title.empty() ? "" : printable(title[0]);
  }
  if (all.empty()) fail<io::Refusal>("it is HDF5, but has no SASdata in a SASentry as NXcanSAS has");
  return all;
}

// Calls `visit` with each member of an entry.
template <class Visit>
void each_member(Data& data, Visit visit) {
  Points& at = data.points;
  for (auto* column :
       {&at.q, &at.qy, &at.dq, &at.dq_tangential, &at.slit_length, &at.slit_width, &data.intensity, &data.uncertainty})
    visit(*column);
  visit(data.unit), visit(data.title);
}

}  // namespace

// The HDF5 library can crash or hang on a damaged file, so it runs in a process of its own.
std::vector<Data> read_nxcansas(const std::string& path, std::uint64_t bytes, const DataOptions& options) {
  using Json = nlohmann::json;
  Hdf5Node::load_library();
  const auto work = [&] {
    Json message = Json::array();
    try {
      for (Data& data : read_entries(path, options))
        each_member(data, [&](const auto& member) { message.push_back(member); });
    } catch (const io::Refusal& refusal) {
      message = refusal.what();
    }
    std::string packed;
    Json::to_cbor(message, packed);
    return packed;
  };
  const std::optional<std::string> packed = run_isolated(work, 5 + (bytes >> 20));
  if (!packed) fail<io::Refusal>("it is damaged: the HDF5 library crashed or hung on it");
  const Json message = Json::from_cbor(*packed);
  if (message.is_string()) throw io::Refusal(message.get<std::string>());
  std::vector<Data> all;
  for (auto next = message.begin(); next != message.end();)
    each_member(all.emplace_back(), [&](auto& member) { (next++)->get_to(member); });
  return all;
}

}  // namespace kernsmith::scattering
