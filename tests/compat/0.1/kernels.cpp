// Devices, programs, launches, queues, textures, plans, the profiler, the checker and the tuner.
#include <algorithm>
#include <fstream>

#include "check.hpp"

namespace {

constexpr const char* saxpy_source = R"(
__constant__ {{ T }} bias;
__global__ void saxpy({{ T }}* y, const {{ T }}* x, {{ T }} a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i] + bias;
})";

ks::Program saxpy_program() { return ks::Program(saxpy_source, {.values = {{"T", "float"}}}); }

void use_devices() {
  const ks::Device device("cpu");
  CHECK(ks::Device::best({.float64 = true}) == device && ks::devices().back().id == device.id());
  const ks::DeviceInfo& info = device.info();
  CHECK(!info.is_gpu && info.has_float64 && info.has_addresses && info.shares_host_memory && info.compute_units > 0);
  CHECK(info.max_block_threads >= info.max_block[2] && info.max_allocation <= info.memory && !info.name.empty());
  for (const ks::MissingBackend& each : ks::Device::missing_backends()) CHECK(!each.reason.empty());
  const ks::Buffer buffer(64, device);
  CHECK(buffer.size() == 64 && device.memory_use().in_buffers >= 64 && device.free_memory() > 0);
  device.synchronize(), device.synchronize_all(), device.release_memory();
  CHECK(throws<ks::DeviceError>(ks::ErrorCode::Device, [] { return ks::Device("cuda:99"); }));
  CHECK(ks::parse_dtype("int16") == ks::dtype_of<short>() && ks::name_of(ks::DType::Complex64) == "complex64");
  CHECK(ks::size_of(ks::DType::Float16) == 2 && float(ks::Half(0.5)) == 0.5f && !ks::version().empty());
}

void use_programs() {
  const ks::Device device = ks::Device::best();
  const ks::Program program = saxpy_program();
  const ks::Kernel saxpy = program.kernel("saxpy", device);
  const ks::Array x = ks::asarray({1.0f, 2.0f, 3.0f}), y = ks::zeros_like(x);
  saxpy({.threads = x.size()}, y, x, 2.0f, x.size());
  program.set("bias", 10);
  saxpy({.grid = 1, .block = 32, .shared = 0, .label = "again", .work = {.bytes = 36, .flops = 6}}, y, x, 1, 3);
  CHECK(holds(y, {13, 16, 19}) && holds(program.variable("bias"), {10}));
  CHECK(saxpy.name() == "saxpy" && saxpy.parameters()[1].is_const && saxpy.parameters()[2].dtype == ks::DType::Float32);
  CHECK(saxpy.parameters()[0].kind == ks::Parameter::Kind::Pointer && saxpy.attributes().max_block_threads >= 32);
  CHECK(throws<ks::ArgumentError>(ks::ErrorCode::Argument, [&] { saxpy({.threads = 3}, ks::zeros({3}), x, 1, 3); }));
  CHECK(
      throws<ks::CompileError>(ks::ErrorCode::Compile, [] { ks::Program("__global__ void k() { x; }").kernel("k"); }));
  CHECK(throws<ks::TemplateError>(ks::ErrorCode::Template, [] { return ks::Program("{% if %}"); }));

  std::ofstream("saxpy.cu") << saxpy_source;
  const ks::ProgramOptions options{.values = {{"T", "float"}},
                                   .include_dirs = {"."},
                                   .options = {"-DUNUSED"},
                                   .precision = ks::Precision::Single,
                                   .fast_math = false,
                                   .language = ks::Language::Cuda,
                                   .name = "saxpy",
                                   .check = false,
                                   .debug = false};
  ks::Program::from_file("saxpy.cu", options).save("saxpy.json");
  const ks::Program again = ks::Program::deserialize(ks::Program::load("saxpy.json").serialize());
  CHECK(again.source() == saxpy_source && again.language() == ks::Language::Cuda && again.options().precision);
  CHECK(program.compile("cpu").kernels.at(0).name == "saxpy" && program.generated_source("cpu").size() > 100);
  CHECK(ks::cache_info().entries > 0 && ks::programs_built() > 0);

  const ks::Program reverse(R"(__kernel void reverse(__global float* x, __local float* kept, float2 shift) {
    kept[get_local_id(0)] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = kept[%(LAST)d - get_local_id(0)] + shift.y;
  })",
                            {.values = {{"LAST", 2}}});
  reverse.kernel("reverse")({.threads = 3, .block = 3}, y, ks::Local{3}, std::array{0.0f, 1.0f});
  CHECK(holds(y, {20, 17, 14}));
}

void use_queues() {
  const ks::Device device = ks::Device::best();
  const ks::Queue queue(device);
  const ks::View x(ks::Buffer(12), ks::DType::Float32, {3}), y(ks::Buffer(12), ks::DType::Float32, {3}, {4}, 0);
  const ks::PinnedBuffer pinned(ks::byte_size(ks::DType::Float32, {3}));
  for (float& each : pinned.as<float>()) each = 2;
  queue.upload(x, pinned), queue.fill(y, 1);
  const ks::Event start = queue.record();
  saxpy_program().kernel("saxpy")(queue, {.threads = 3}, y, x.read_only(), 3, 3);
  device.queue().wait(queue.record());
  queue.copy(x.slice(0, 0, 1), y.slice(0, 2, {}));
  std::vector<float> host(3);
  queue.download(host.data(), 12, x), queue.synchronize();
  CHECK(host == std::vector<float>{7, 2, 2} && queue.is_done() && queue.record().seconds_since(start) >= 0);
  CHECK(holds(ks::View::at(y.address(), y.dtype(), {1}, {4}, device), {7}) && y.is_contiguous() && y.nbytes() == 12);
}

void use_textures() {
  const ks::TextureOptions options{.address = {ks::AddressMode::Border},
                                   .filter = ks::Filter::Linear,
                                   .normalized = false,
                                   .scaled = false,
                                   .layered = false,
                                   .channels = 1,
                                   .software = true};
  const ks::Texture texture(std::vector{2.0f, 4.0f}, {2}, options);
  const ks::Surface surface(ks::zeros({1}, ks::DType::Float32));
  const ks::Program program(R"(texture<float, 1> old;
    __global__ void k(cudaTextureObject_t in, cudaSurfaceObject_t out) {
      surf1Dwrite(tex1D<float>(in, 1.0f) + tex1D(old, 0.0f), out, 0);
    })");
  program.bind("old", texture);
  program.kernel("k")({.threads = 1}, texture, surface);
  CHECK(holds(surface.read(), {4}) && !texture.uses_hardware() && texture.shape() == ks::Shape{2});
}

void use_plans() {
  const ks::Kernel saxpy = saxpy_program().kernel("saxpy");
  const ks::Array x = ks::asarray({1.0f}), y = ks::zeros_like(x), done = ks::zeros({1}, ks::DType::Bool);
  const ks::Scalar rate(1.0f);
  const ks::Plan plan(ks::Device::best(), {.name = "steps", .unroll = 4});
  int host_steps = 0;
  plan.record([&] {
    const ks::Section section("inner");
    saxpy({.threads = 1}, y, x, rate, 1);
    done.assign(y > 10);
    plan.host([&] { ++host_steps; }, "count");
  });
  const ks::Probe probe = plan.probe(y, {.every = 2, .device_bytes = 1024});
  ks::Profiler profiler({.report = "table"});
  std::int64_t reported = 0;
  plan.run(4, {.progress = [&](std::int64_t steps, std::int64_t total) { reported = steps + total; }});
  profiler.stop();
  rate.set(2);
  CHECK(plan.run_until(done, 100) == 4 && plan.steps() == 8 && host_steps == 8 && reported == 8);
  CHECK(holds(probe.samples(), {2, 4, 8, 12}) && probe.steps().back() == 8 && holds(plan.counter(), {8}));
  CHECK(plan.dot().starts_with("digraph") && rate.value<float>() == 2 && !ks::Plan::is_recording());
  const std::vector<ks::ProfileRow> rows = profiler.rows("label");
  CHECK(std::ranges::any_of(rows, [](const auto& row) { return row.label.ends_with("saxpy") && row.calls == 4; }));
  for (const std::string& report : {profiler.table(), profiler.json(), profiler.html(), profiler.trace()})
    CHECK(report.find("saxpy") != std::string::npos);
  plan.reset(), plan.interrupt();
  CHECK(throws<ks::InterruptedError>(ks::ErrorCode::Interrupted, [&] { plan.run(); }));
}

void use_checker() {
  const ks::Program program = saxpy_program();
  ks::ProgramOptions options = program.options();
  options.check = true;
  const ks::Array x = ks::asarray({1.0f});
  std::vector<ks::Finding> findings;
  try {
    program.replace(options).kernel("saxpy")({.threads = 2}, ks::zeros_like(x), x, 1, 2);
  } catch (const ks::CheckError& error) {
    findings = error.findings();
  }
  CHECK(findings.at(0).kind == ks::Finding::Kind::OutOfBounds && findings[0].line == 5 && findings[0].thread[0] == 1);

  std::string warning;
  const ks::WarningHandler old = ks::set_warning_handler([&](const std::string& message) { warning = message; });
  ks::Program("__global__ void k() {}", {.values = {{"TYPO", 1}}}).kernel("k");
  ks::set_warning_handler(old);
  CHECK(warning.find("TYPO") != std::string::npos);
}

void use_tuner() {
  const ks::Tunable tunable{
      .source = saxpy_source, .options = {.values = {{"T", "float"}}}, .kernel = "saxpy", .threads = "n", .block = "B"};
  const ks::Array x = ks::asarray({1.0f, 2.0f}), y = ks::zeros_like(x);
  const ks::TuneOptions options{.space = {{"B", {1, 2, 4}}},
                                .where = {"B <= n"},
                                .budget = {},
                                .results = "saxpy.tuned.json",
                                .restart = true,
                                .reference = {{"B", 1}},
                                .expected = {},
                                .ignore = {},
                                .rtol = 1e-4,
                                .atol = 0,
                                .timeout = 600,
                                .jobs = 1,
                                .device = x.device(),
                                .progress = [](const ks::TuneProgress& now) { return now.failed == 0; }};
  const ks::Tuning tuning = ks::tune(tunable, options, y, x, 2, 2);
  CHECK(tuning.trials.size() == 2 && tuning.best().outcome == ks::Trial::Outcome::Ok && !tuning.was_stopped);
  CHECK(ks::describe(tuning.best().values).starts_with("B=") && tuning.plot().find("<svg") != std::string::npos);
  ks::TunedKernel(tunable, options.results)(y, x, 2, 2);
  CHECK(holds(y, {2, 4}));
}

}  // namespace

void kernels() { use_devices(), use_programs(), use_queues(), use_textures(), use_plans(), use_checker(), use_tuner(); }
