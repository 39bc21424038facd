#pragma once

#include "runtime/json_forms.hpp"

namespace kernsmith::detail {

/// JSON messages over a socket, one on each line.
class Channel {
 public:
  explicit Channel(int socket) : socket_(socket) {}

  /// A peer that has gone shows at the next `receive`.
  void send(const Json& message) const;
  /// Waits for some bytes. False at the end.
  bool receive();
  /// The next whole message that has been received.
  std::optional<Json> take();

 private:
  int socket_;
  std::string received_;
};

}  // namespace kernsmith::detail
