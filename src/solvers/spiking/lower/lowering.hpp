#pragma once

#include "solvers/spiking/lower/values.hpp"

namespace kernsmith::spiking {

/// What the functions share that turn operators into jobs.
struct Lowering {
  explicit Lowering(Draft& made) : draft(made), values(made) {}

  Draft& draft;
  Values values;
  std::size_t operation = 0;  ///< The position of the one at hand.

  /// By the position of a Neurons, the Dot that it does as its encoders.
  std::map<std::size_t, std::size_t> encoders;
  /// By the position of a Dot that Neurons do, what is left to add to its target.
  std::map<std::size_t, Forms> fused;

  bool feeds_host_steps = false;
  Address next_outbox = 0;
  Address next_inbox = 0;
};

void lower(Lowering& lowering, const Fill& op);
void lower(Lowering& lowering, const Copy& op);
void lower(Lowering& lowering, const Multiply& op);
void lower(Lowering& lowering, const SparseDot& op);

void lower(Lowering& lowering, const Dot& op);
void lower(Lowering& lowering, const Convolve& op);
/// Adds the jobs for a matrix in memory times x, and returns the sums of their parts.
Input multiply(Draft& draft, std::int64_t storage, Place matrix, std::int64_t rows, std::int64_t columns, Strided x);

void find_encoders(Lowering& lowering);
void lower(Lowering& lowering, const Neurons& op);
/// Once all jobs are there: lets ensembles store in every step what some job reads.
void keep_what_is_read(std::vector<Job>& jobs);

void lower(Lowering& lowering, const LinearFilter& op);
void lower(Lowering& lowering, const FirFilter& op);

void lower(Lowering& lowering, const Pes& op);
void lower(Lowering& lowering, const Bcm& op);
void lower(Lowering& lowering, const Oja& op);
void lower(Lowering& lowering, const Voja& op);
void lower(Lowering& lowering, const Rls& op);

void prepare_host_steps(Lowering& lowering);
void lower(Lowering& lowering, const Clock& op);
void lower(Lowering& lowering, const Noise& op);
void lower(Lowering& lowering, const Playback& op);
void lower(Lowering& lowering, const Piecewise& op);
void lower(Lowering& lowering, const HostStep& op);
void lower_probes(Lowering& lowering);

/// Calls `work(first, count)` for each record's share of the elements.
template <class Function>
void for_pieces(std::int64_t size, std::int64_t piece, const Function& work) {
  for (std::int64_t first = 0; first < size; first += piece)
    work(static_cast<int>(first), static_cast<int>(std::min(piece, size - first)));
}

inline void add_scaled(Form& form, const Form& other, double weight) {
  for (const Term& term : other) form.push_back({term.source, term.weight * weight});
}

}  // namespace kernsmith::spiking
