// Rank 0 hands out batches in turn, itself included, and collects them in their order.
#include <chrono>
#include <deque>

#include "base/archive.hpp"
#include "base/errors.hpp"
#include "solvers/ode/run/collector.hpp"

namespace kernsmith::ode {
namespace {

constexpr ArchiveFormat team_message{"kernsmith ode message", 1};

// A count of 0 ends the work.
struct Order {
  int rank = 0;
  std::int64_t first = 0;
  std::int64_t count = 0;
};

struct Answer {
  Batch batch;
  std::array<std::string, 2> file_parts = {};
  std::int64_t wanted = 0;  ///< The size of the next batch.
};

class Worker {
 public:
  Worker(const Job& job, Solver solver) : job_(job), solver_(std::move(solver)), most_(solver_.full_batch()) {
    const std::int64_t size = job.options.team.size;
    if (size > 1) most_ = std::min(most_, (job.runs() + 2 * size - 1) / (2 * size));
    most_ = std::min(most_, job.options.batch.value_or(most_));
  }

  // With a checkpoint, batches start small and grow while they take only seconds, so that little can be lost.
  std::int64_t first_size() const { return rounded(job_.options.checkpoint.empty() ? most_ : most_ / 32); }

  Answer work(const Order& order, const std::function<void(std::int64_t)>& report) {
    const auto start = std::chrono::steady_clock::now();
    Answer answer{solver_.solve(order.first, order.count, report)};
    answer.file_parts = file_parts(job_, answer.batch);
    const bool is_quick = std::chrono::steady_clock::now() - start < std::chrono::seconds(5);
    answer.wanted = rounded(std::min(most_, is_quick ? 2 * order.count : order.count));
    return answer;
  }

 private:
  std::int64_t rounded(std::int64_t count) const { return std::max<std::int64_t>(count / job_.chunk, 1) * job_.chunk; }

  const Job& job_;
  Solver solver_;
  std::int64_t most_;
};

std::string packed(const Job& job, const Answer& answer, const std::string& failure) {
  ArchiveWriter writer(team_message);
  const Batch& batch = answer.batch;
  writer(failure, answer.wanted, answer.file_parts[0], answer.file_parts[1], batch.counts, batch.moments,
         batch.samples);
  for (std::size_t part = 0; part < part_count; ++part) {
    const std::optional<Array>& array = batch.arrays[part];
    const bool is_sent = array && is_kept(job, part);
    writer(is_sent);
    if (!is_sent) continue;
    std::string bytes(byte_size(array->dtype(), array->shape()), '\0');
    array->download(bytes.data());
    writer.item(static_cast<int>(array->dtype()));
    writer(array->shape(), bytes);
  }
  return std::move(writer).finish();
}

Answer unpacked(std::string_view message, const Order& order) {
  ArchiveReader reader(message, team_message, fmt::format("the message of rank {}", order.rank));
  Answer answer{{order.first, order.count}};
  Batch& batch = answer.batch;
  std::string failure;
  reader(failure, answer.wanted, answer.file_parts[0], answer.file_parts[1], batch.counts, batch.moments,
         batch.samples);
  if (!failure.empty()) fail<DeviceError>("rank {}: {}", order.rank, failure);
  for (std::optional<Array>& array : batch.arrays) {
    bool is_sent = false;
    reader(is_sent);
    if (!is_sent) continue;
    int dtype = 0;
    Shape shape;
    std::string bytes;
    reader(dtype, shape, bytes);
    array = asarray(bytes.data(), static_cast<DType>(dtype), shape, Device("cpu"));
  }
  return answer;
}

void follow(const Job& job, const std::string& fingerprint, const std::function<Solver()>& make_solver) {
  const Team& team = job.options.team;
  std::optional<Worker> worker;
  for (;;) {
    const std::string message = team.receive(0);
    ArchiveReader reader(message, team_message, "the message of rank 0");
    Order order;
    std::string leaders;
    reader(leaders, order.first, order.count);
    if (order.count == 0) return;
    std::string reply;
    try {
      if (leaders != fingerprint) fail<ArgumentError>("its model, sweep or settings are not those of rank 0");
      if (!worker) worker.emplace(job, make_solver());
      reply = packed(job, worker->work(order, [](std::int64_t) {}), {});
    } catch (const std::exception& error) {
      reply = packed(job, {}, error.what());
    }
    team.send(0, reply);
  }
}

class Leader {
 public:
  Leader(const Job& job, std::string fingerprint)
      : job_(job), team_(job.options.team), fingerprint_(std::move(fingerprint)) {}

  Result lead(const Device& device, const std::function<Solver()>& make_solver) {
    Worker worker(job_, make_solver());
    Collector collector(job_, fingerprint_, device);
    const auto report = [&](std::int64_t more) {
      if (job_.options.progress) job_.options.progress(collector.done() + more, job_.runs());
    };
    next_ = collector.done();
    for (int rank = 0; rank < team_.size; ++rank) hand_out(rank, worker.first_size());
    while (!orders_.empty()) {
      const Order order = orders_.front();
      orders_.pop_front();
      const Answer answer = order.rank == 0 ? worker.work(order, report) : unpacked(team_.receive(order.rank), order);
      hand_out(order.rank, answer.wanted);
      collector.add(answer.batch, answer.file_parts);
      if (order.rank != 0) report(0);
    }
    return collector.finish();
  }

  // Also after a failure, so that no rank waits for ever.
  void dismiss() {
    for (const Order& order : std::exchange(orders_, {})) {
      if (order.rank != 0) team_.receive(order.rank);
    }
    for (int rank = 1; rank < team_.size; ++rank) send({rank});
  }

 private:
  void send(const Order& order) const {
    ArchiveWriter writer(team_message);
    writer(fingerprint_, order.first, order.count);
    team_.send(order.rank, std::move(writer).finish());
  }

  void hand_out(int rank, std::int64_t wanted) {
    const Order order{rank, next_, std::min(wanted, job_.runs() - next_)};
    if (order.count == 0) return;
    if (rank != 0) send(order);
    orders_.push_back(order);
    next_ += order.count;
  }

  const Job& job_;
  const Team& team_;
  std::string fingerprint_;
  std::deque<Order> orders_;
  std::int64_t next_ = 0;
};

}  // namespace

Result run_sweep(const Job& job, std::string_view model_text, const Device& device,
                 const std::function<Solver()>& make_solver) {
  const Options& options = job.options;
  const std::string fingerprint =
      options.team.size > 1 || !options.checkpoint.empty() ? job.fingerprint(model_text) : "";
  if (options.team.rank != 0) return follow(job, fingerprint, make_solver), Result{};
  Leader leader(job, fingerprint);
  Result result;
  try {
    result = leader.lead(device, make_solver);
  } catch (...) {
    leader.dismiss();
    throw;
  }
  leader.dismiss();
  return result;
}

}  // namespace kernsmith::ode
