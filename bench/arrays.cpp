// Arrays, as a share of the bandwidth of a copy. array_peers.py times CuPy and PyTorch on the same work.
#include <cmath>
#include <map>
#include <numeric>

#include "measure.hpp"

namespace bench {
namespace {

// One workload. `run` leaves a result, of which `check` must approve.
struct ArrayWork {
  std::string name;
  double bytes;
  std::function<ks::Array()> run;
  std::function<bool(const ks::Array&)> check;
};

bool near(double a, double b, double tolerance = 1e-5) {
  return std::abs(a - b) <= tolerance * std::max(1.0, std::abs(b));
}

// Whether `holds(i)` at the ends of `count` places, and at many between.
bool at_samples(std::int64_t count, const std::function<bool(std::int64_t)>& holds) {
  for (std::int64_t i = 0; i < count; i += 1 + count / 100003) {
    if (!holds(i) || !holds(count - 1 - i)) return false;
  }
  return true;
}

class Workloads {
 public:
  // With `odd`, every size is one less, and every array starts at another distance past an aligned address.
  Workloads(const ks::Device& device, std::int64_t side, bool odd)
      : side_(side - odd), count_(side * side - 3 * odd), random_(7, device), odd_(odd) {
    for (int i = 0; i < 3; ++i) {
      arrays_.push_back(random_.uniform({side * side})[ks::Slice{odd * (i + 1), odd * (i + 1) + count_}]);
      host_.push_back(arrays_[i].to_vector<float>());
    }
  }

  std::vector<ArrayWork> all() {
    const ks::Array& x = arrays_[0];
    const ks::Array& y = arrays_[1];
    const ks::Array& z = arrays_[2];
    const std::vector<float>& hx = host_[0];
    const std::vector<float>& hy = host_[1];
    const std::vector<float>& hz = host_[2];
    const ks::Array square = x[ks::Slice{0, side_ * side_}].reshape({side_, side_});
    const ks::Array w = ks::zeros({count_ + odd_}, x.dtype(), x.device())[ks::Slice{odd_}];
    const double n = 4.0 * static_cast<double>(count_);
    const ks::Array out = ks::empty_like(x);
    const ks::Elementwise snippet("const float* x, const float* y, const float* z, float* w",
                                  "w[i] = 2 * x[i] + y[i] * sinf(z[i])");
    const auto is_formula = [&](const ks::Array& result) {
      const auto got = result.to_vector<float>();
      return at_samples(count_, [&](std::int64_t i) { return near(got[i], 2 * hx[i] + hy[i] * std::sin(hz[i])); });
    };
    const auto sums_to = [this](auto term) {
      return [=, this](const ks::Array& result) {
        double total = 0;
        for (std::int64_t i = 0; i < count_; ++i) total += term(i);
        return near(result.item<double>(), total, 2e-7);
      };
    };
    return {
        {"2*x + y*sin(z)", 4 * n, [&] { return (2 * x + y * sin(z)).evaluate(); }, is_formula},
        {"2*x + y*sin(z) as Elementwise", 4 * n, [=] { return snippet(x, y, z, out), out; }, is_formula},
        {"w = w/2 + x, in place", 3 * n, [=] { return w.assign(w * 0.5 + x), w; },
         [&](const ks::Array& result) {
           const auto got = result.to_vector<float>();
           return at_samples(count_, [&](std::int64_t i) { return got[i] == hx[i]; });
         }},
        {"sum(x)", n, [&] { return sum(x); }, sums_to([&](std::int64_t i) { return hx[i]; })},
        {"sum((x-y)^2)", 2 * n, [&] { return sum(pow(x - y, 2)); },
         sums_to([&](std::int64_t i) { return std::pow(hx[i] - hy[i], 2); })},
        {"Sum along axis 0", n, [=] { return sum(square, 0); }, line_sums(side_, 1)},
        {"Sum along axis 1", n, [=] { return sum(square, 1); }, line_sums(1, side_)},
        {"Transpose", 2 * n, [=] { return square.transpose().copy(); },
         [&](const ks::Array& result) {
           const auto got = result.to_vector<float>();
           return at_samples(side_ * side_,
                             [&](std::int64_t i) { return got[i] == hx[i % side_ * side_ + i / side_]; });
         }},
        {"Prefix sum", 2 * n, [&] { return cumsum(x); },
         [&](const ks::Array& result) {
           double total = 0;
           const auto got = result.to_vector<float>();
           return std::equal(got.begin(), got.end(), hx.begin(),
                             [&](float sum, float term) { return near(sum, total += term, 2e-7); });
         }},
        stencil(),
        counts("Counts in 15,626 bins", random_.integers(0, 15626, {count_ + 1}, ks::DType::Int32)),
        counts("Counts, all in one bin", ks::full({count_ + 1}, 7, ks::DType::Int32, x.device())),
        sorting(false),
        sorting(true),
    };
  }

 private:
  std::function<bool(const ks::Array&)> line_sums(std::int64_t along, std::int64_t between) const {
    return [=, this](const ks::Array& result) {
      const auto got = result.to_vector<float>();
      for (std::int64_t line = side_ - 1; line >= 0; line -= 61) {
        double total = 0;
        for (std::int64_t i = 0; i < side_; ++i) total += host_[0][line * between + i * along];
        if (!near(got[line], total, 2e-7)) return false;
      }
      return true;
    };
  }

  ArrayWork stencil() const {
    const auto n = static_cast<std::int64_t>(std::round(std::cbrt(static_cast<double>(count_) / 2))) - odd_;
    const ks::Array u = arrays_[0][ks::Slice{0, n * n * n}].reshape({n, n, n});
    const ks::Array out = ks::empty_like(u);
    const ks::Stencil laplace(
        "const float* u, float* out",
        "out(0,0,0) = u(1,0,0) + u(-1,0,0) + u(0,1,0) + u(0,-1,0) + u(0,0,1) + u(0,0,-1) - 6 * u(0,0,0);",
        {.boundary = {ks::Boundary::Mirror}});
    const auto check = [=, this](const ks::Array& result) {
      const auto got = result.to_vector<float>();
      return at_samples(u.size(), [&](std::int64_t i) {
        double sum = -6.0 * host_[0][i];
        for (const std::int64_t step : {std::int64_t{1}, n, n * n})
          sum += host_[0][i / step % n > 0 ? i - step : i] + host_[0][i / step % n < n - 1 ? i + step : i];
        return near(got[i], sum);
      });
    };
    return {"7-point stencil", 8.0 * static_cast<double>(u.size()), [=] { return laplace(u, out), out; }, check};
  }

  ArrayWork counts(const std::string& name, const ks::Array& more) const {
    const ks::Array numbers = more[ks::Slice{odd_, odd_ + count_}];
    const auto check = [=](const ks::Array& result) {
      std::vector<std::int64_t> expected(result.size());
      for (const int number : numbers.to_vector<int>()) ++expected.at(number);
      return result.to_vector<std::int64_t>() == expected;
    };
    return {name, 4.0 * static_cast<double>(count_), [=] { return bincount(numbers); }, check};
  }

  // A stable order is one in which the pairs of value and position rise.
  ArrayWork sorting(bool indexed) const {
    const ks::Array keys = arrays_[0][ks::Slice{0, count_ / 4}];
    const auto check = [=, this](const ks::Array& result) {
      const auto order = (indexed ? result : argsort(keys)).to_vector<std::int64_t>();
      const auto falls = [&](std::int64_t a, std::int64_t b) {
        return std::pair(host_[0].at(a), a) >= std::pair(host_[0].at(b), b);
      };
      if (std::adjacent_find(order.begin(), order.end(), falls) != order.end()) return false;
      const auto got = indexed ? std::vector<float>() : result.to_vector<float>();
      return std::equal(got.begin(), got.end(), order.begin(),
                        [&](float value, std::int64_t at) { return value == host_[0][at]; });
    };
    return {indexed ? "argsort" : "sort", 0, [=] { return indexed ? argsort(keys) : sort(keys); }, check};
  }

  std::int64_t side_;
  std::int64_t count_;
  ks::Random random_;
  std::int64_t odd_;
  std::vector<ks::Array> arrays_;
  std::vector<std::vector<float>> host_;
};

// Each has another sequence of functions, so that no cache has seen it.
double first_call(const ks::Device& device) {
  const ks::Array x = ks::ones({1000}, ks::DType::Float32, device);
  const ks::Array y = ks::ones_like(x);
  std::vector<double> times;
  const double sine = std::sin(1.0);
  for (const auto& [inner, value] : {std::pair("add", 2 + sine), {"subtract", 2 - sine}, {"multiply", 2 * sine}}) {
    for (const auto& [outer, expected] :
         {std::pair("subtract", 1 - value), {"maximum", std::max(1.0, value)}, {"minimum", std::min(1.0, value)}}) {
      ks::Operand operands[] = {2 * x, y * sin(x)};
      operands[1] = apply_function(inner, operands);
      operands[0] = y;
      const ks::Array expression = apply_function(outer, operands);
      times.push_back(seconds([&] { expression.evaluate().device().synchronize(); }));
      require(near(expression[0].item<float>(), expected), "a new expression");
    }
  }
  return median(times);
}

// The least share of a copy in percent, and whether the chart has it.
struct ShareTarget {
  int percent = 0;
  bool headline = false;
};

ShareTarget share_target(const ks::Device& device, const std::string& work) {
  static const std::map<std::pair<std::string, std::string>, ShareTarget> targets{
      {{"cuda", "2*x + y*sin(z)"}, {97, true}},
      {{"cuda", "sum(x)"}, {97}},
      {{"cuda", "sum((x-y)^2)"}, {97, true}},
      {{"cuda", "Sum along axis 0"}, {90}},
      {{"cuda", "Sum along axis 1"}, {90}},
      {{"cuda", "Transpose"}, {85, true}},
      {{"cuda", "Prefix sum"}, {75, true}},
      {{"cuda", "7-point stencil"}, {75, true}},
      {{"cuda", "Counts in 15,626 bins"}, {60, true}},
      {{"cpu", "2*x + y*sin(z)"}, {80, true}},
      {{"cpu", "sum(x)"}, {80}},
      {{"cpu", "sum((x-y)^2)"}, {80}},
      {{"cpu", "Sum along axis 0"}, {80}},
      {{"cpu", "Sum along axis 1"}, {80}}};
  const auto found = targets.find({device.id().substr(0, device.id().find(':')), work});
  return found == targets.end() ? ShareTarget() : found->second;
}

}  // namespace

void arrays(const ks::Device& device) {
  const std::int64_t side = device.info().is_gpu ? 16384 : 8192;
  const auto repeated = [&](const std::function<void()>& action) {
    return [=] {
      for (int i = 0; i < 5; ++i) action();
      device.synchronize();
    };
  };
  const ks::Array from = ks::Random(1, device).uniform({side * side}).evaluate();
  const ks::Array to = ks::empty_like(from);
  Workloads even(device, side, false);
  Workloads odd(device, side, true);
  const std::vector<ArrayWork> works[] = {even.all(), odd.all()};
  for (std::size_t i = 0; i < works[0].size(); ++i) {
    const ArrayWork& work = works[0][i];
    for (const std::vector<ArrayWork>& each : works) require(each[i].check(each[i].run()), work.name);
    const auto times = medians(9, {repeated([&] { to.assign(from); }), repeated(work.run), repeated(works[1][i].run)});
    const double bandwidth = 2.0 * static_cast<double>(from.view().nbytes()) / times[0] * 5;
    Row row{work.name, 200 * times[1], "ms"};
    if (work.bytes > 0) {
      const ShareTarget target = share_target(device, work.name);
      row = against_copy(row, 1e3 * work.bytes / bandwidth, bandwidth);
      if (target.percent > 0) row.target = fmt::format("at least {}%", target.percent);
      row.headline = target.headline;
    }
    report(row);
    report({.work = work.name + ", odd sizes",
            .figure = 200 * times[2],
            .unit = "ms",
            .peer = "even sizes",
            .peer_figure = 200 * times[1],
            .target = target_on("cuda", "at most 1.1x")});
  }
  report({"First call of an expression", 1e3 * first_call(device), "ms"});
}

}  // namespace bench
