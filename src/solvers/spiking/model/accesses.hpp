#pragma once

#include <kernsmith/solvers/spiking/model.hpp>

namespace kernsmith::spiking {

template <class... Functions>
struct Overloaded : Functions... {
  using Functions::operator()...;
};
template <class... Functions>
Overloaded(Functions...) -> Overloaded<Functions...>;

struct Use {
  Signal signal;
  Access access;
};

/// The signals that an operator names, but for a Clock's that are left out.
std::vector<Use> uses_of(const Operator& operation);

/// Such as "LinearFilter".
std::string_view name_of(const Operator& operation);

/// From the lowest position of a signal with elements to one past its highest.
std::pair<std::int64_t, std::int64_t> extent_of(const Signal& signal);

/// Whether it is all of its storage, in order.
bool is_whole(const Model& model, const Signal& signal);

/// Throws ArgumentError unless it lies within one of the model's storages. `what` starts the message.
void check_signal(const Model& model, const Signal& signal, std::string_view what);

/// Throws ArgumentError unless its signals are the model's and fit it, and its numbers have a meaning.
void check_operator(const Model& model, const Operator& operation);

}  // namespace kernsmith::spiking
