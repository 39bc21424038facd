#pragma once

#include <kernsmith/internals.hpp>
#include <utility>

namespace kernsmith {

struct detail::Internals {
  template <class Handle>
  static decltype(auto) state(const Handle& handle) {
    return handle.state();
  }

  template <class Handle>
  static const auto& owner(const Handle& handle) {
    return handle.owner();
  }

  template <class Handle, class... State>
  static Handle handle(State&&... state) {
    return Handle(std::forward<State>(state)...);
  }
};

/// What a public handle stands for.
template <class Handle>
decltype(auto) state_of(const Handle& handle) {
  return detail::Internals::state(handle);
}

/// A public handle to `state`.
template <class Handle, class... State>
Handle handle_to(State&&... state) {
  return detail::Internals::handle<Handle>(std::forward<State>(state)...);
}

}  // namespace kernsmith
