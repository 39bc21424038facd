// Arrays on a GPU, as a share of the bandwidth of a copy. peers.py times CuPy and PyTorch on the same work.
#include <cmath>
#include <numeric>

#include "measure.hpp"

namespace bench {
namespace {

// One workload. `run` leaves a result, of which `check` must approve.
struct Row {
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

  std::vector<Row> rows() {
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
        {"the same as Elementwise", 4 * n, [=] { return snippet(x, y, z, out), out; }, is_formula},
        {"w = w/2 + x, in place", 3 * n, [=] { return w.assign(w * 0.5 + x), w; },
         [&](const ks::Array& result) {
           const auto got = result.to_vector<float>();
           return at_samples(count_, [&](std::int64_t i) { return got[i] == hx[i]; });
         }},
        {"sum(x)", n, [&] { return sum(x); }, sums_to([&](std::int64_t i) { return hx[i]; })},
        {"sum((x-y)^2)", 2 * n, [&] { return sum(pow(x - y, 2)); },
         sums_to([&](std::int64_t i) { return std::pow(hx[i] - hy[i], 2); })},
        {"sum along axis 0", n, [=] { return sum(square, 0); }, line_sums(side_, 1)},
        {"sum along axis 1", n, [=] { return sum(square, 1); }, line_sums(1, side_)},
        {"transpose", 2 * n, [=] { return square.transpose().copy(); },
         [&](const ks::Array& result) {
           const auto got = result.to_vector<float>();
           return at_samples(side_ * side_,
                             [&](std::int64_t i) { return got[i] == hx[i % side_ * side_ + i / side_]; });
         }},
        {"prefix sum", 2 * n, [&] { return cumsum(x); },
         [&](const ks::Array& result) {
           double total = 0;
           const auto got = result.to_vector<float>();
           return std::equal(got.begin(), got.end(), hx.begin(),
                             [&](float sum, float term) { return near(sum, total += term, 2e-7); });
         }},
        stencil(),
        counts("counts in 15,626 bins", random_.integers(0, 15626, {count_ + 1}, ks::DType::Int32)),
        counts("counts, all in one bin", ks::full({count_ + 1}, 7, ks::DType::Int32, x.device())),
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

  Row stencil() const {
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

  Row counts(const std::string& name, const ks::Array& more) const {
    const ks::Array numbers = more[ks::Slice{odd_, odd_ + count_}];
    const auto check = [=](const ks::Array& result) {
      std::vector<std::int64_t> expected(result.size());
      for (const int number : numbers.to_vector<int>()) ++expected.at(number);
      return result.to_vector<std::int64_t>() == expected;
    };
    return {name, 4.0 * static_cast<double>(count_), [=] { return bincount(numbers); }, check};
  }

  // A stable order is one in which the pairs of value and position rise.
  Row sorting(bool indexed) const {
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
  for (const char* inner : {"add", "subtract", "multiply"}) {
    for (const char* outer : {"subtract", "maximum", "minimum"}) {
      ks::Operand operands[] = {2 * x, y * sin(x)};
      operands[1] = apply_function(inner, operands);
      operands[0] = y;
      const ks::Array expression = apply_function(outer, operands);
      times.push_back(seconds([&] { expression.evaluate().device().synchronize(); }));
      require(std::isfinite(expression[0].item<float>()), "a new expression");
    }
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

void report(const ks::Device& device, std::int64_t side, const std::map<std::string, PeerTimes>& peers) {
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
  const std::vector<Row> rows[] = {even.rows(), odd.rows()};
  fmt::print("{:24}{:>9}{:>9}{:>11}{:>9}{:>9}{:>9}\n", device.id(), "ms", "of copy", "copy GB/s", "odd", "CuPy",
             "PyTorch");
  for (std::size_t i = 0; i < rows[0].size(); ++i) {
    const Row& row = rows[0][i];
    for (const std::vector<Row>& each : rows) require(each[i].check(each[i].run()), row.name);
    const auto times = medians(9, {repeated([&] { to.assign(from); }), repeated(row.run), repeated(rows[1][i].run)});
    const double bandwidth = 2.0 * static_cast<double>(from.view().nbytes()) / times[0] * 5;
    const std::string share = row.bytes == 0 ? "" : fmt::format("{:.1f}%", 100 * row.bytes / times[1] * 5 / bandwidth);
    fmt::print("{:24}{:9.3f}{:>9}{:11.0f}{:+8.1f}%{}\n", row.name, 200 * times[1], share, bandwidth / 1e9,
               100 * (times[2] / times[1] - 1), peer_columns(peers, row.name));
  }
  fmt::print("{:24}{:9.1f}{:29}{}\n", "first call", 1e3 * first_call(device), "", peer_columns(peers, "first call"));
}

}  // namespace

void arrays_on_gpus() {
  bool any = false;
  for (const ks::DeviceInfo& info : ks::Device::list()) {
    if (!info.is_gpu) continue;
    report(ks::Device(info.id), 16384, any ? std::map<std::string, PeerTimes>() : time_peers());
    ks::Device(info.id).release_memory();
    any = true;
  }
  if (!any) throw ks::DeviceError("there is no GPU");
}

void arrays_on_cpu() { report(ks::Device("cpu"), 8192, {}); }

}  // namespace bench
