#include "mpi_module.hpp"

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <thread>

namespace kernsmith::cli {
namespace {

// MPI counts in int. A message ends with a piece that is shorter than this.
constexpr std::size_t piece_bytes = 1 << 30;

// MPI's own waits spin, and would take a core from a rank that computes on it.
void wait_for(int from, int tag, MPI_Status& status) {
  for (int has_come = 0, pause = 10; MPI_Iprobe(from, tag, MPI_COMM_WORLD, &has_come, &status), has_come == 0;) {
    std::this_thread::sleep_for(std::chrono::microseconds(pause));
    pause = std::min(2 * pause, 1000);
  }
}

enum Tag { Piece, Knock, Welcome };

// Rank 0 may be busy for long, so the others knock and sleep until it is ready for them.
void send(int to, std::string_view message) {
  if (to == 0) {
    MPI_Status status;
    MPI_Send(nullptr, 0, MPI_BYTE, to, Knock, MPI_COMM_WORLD);
    wait_for(to, Welcome, status);
    MPI_Recv(nullptr, 0, MPI_BYTE, to, Welcome, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  for (std::size_t at = 0; at <= message.size(); at += piece_bytes) {
    const std::string_view piece = message.substr(at, piece_bytes);
    MPI_Send(piece.data(), static_cast<int>(piece.size()), MPI_BYTE, to, Piece, MPI_COMM_WORLD);
  }
}

std::string receive(int from) {
  MPI_Status status;
  if (from != 0) {
    wait_for(from, Knock, status);
    MPI_Recv(nullptr, 0, MPI_BYTE, from, Knock, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Send(nullptr, 0, MPI_BYTE, from, Welcome, MPI_COMM_WORLD);
  }
  std::string message;
  for (int size = piece_bytes; size == piece_bytes;) {
    wait_for(from, Piece, status);
    MPI_Get_count(&status, MPI_BYTE, &size);
    message.resize(message.size() + size);
    MPI_Recv(&message[message.size() - size], size, MPI_BYTE, from, Piece, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  return message;
}

}  // namespace

const MpiModule* kernsmith_start_mpi() {
  static MpiModule module{0, 1, 0, send, receive, [] { MPI_Finalize(); }};
  int level = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &module.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &module.size);
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, module.rank, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &module.rank_on_node);
  MPI_Comm_free(&node);
  return &module;
}

}  // namespace kernsmith::cli
