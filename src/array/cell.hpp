#pragma once

#include <kernsmith/array.hpp>

#include "array/node.hpp"
#include "base/internals.hpp"
#include "runtime/deferred.hpp"
#include "runtime/plan/recording.hpp"

namespace kernsmith::detail {

/// What is behind an Array: an expression until its elements are needed, and from then on a view. Other expressions
/// hold its nodes and not the cell, so that writing to its elements later does not change them.
class Cell final : public Deferred {
 public:
  explicit Cell(View view);
  Cell(NodePtr expression, const Device& on);
  ~Cell() override;

  void settle() override;
  bool is_settled() const override { return is_stored_; }

  const View& view() {
    if (origin_ != nullptr) check_origin();
    if (!is_stored_) settle();
    return *stored_->view;
  }
  /// Its expression, or a Load of its view.
  NodePtr node();
  /// Null while it is pending.
  const Usage* memory() const;

  const Device device;
  const DType dtype;
  const Shape shape;
  const std::int64_t size;

 private:
  /// Whether a plan is being recorded that it is older than. Then it must keep its values, whatever the steps write.
  bool predates_recording() const;

  void check_origin() const;

  /// The recording in which it was made, if any.
  const std::shared_ptr<Recording::Origin> origin_ =
      Recording::current() != nullptr ? Recording::current()->origin : nullptr;
  const std::uint64_t earlier_recordings_ = Recording::count;
  std::mutex mutex_;
  std::atomic<bool> is_stored_;
  NodePtr expression_;
  NodePtr stored_;
};

/// An array whose elements are those of `expression`, which is not a bare Load. It is pending, unless the expression
/// has grown as large as one kernel should be, or reads memory that may change unseen.
Array defer(NodePtr expression, const Device& device);

/// For a kernel that consumes `array` now.
inline NodePtr node_of(const Array& array) { return state_of(array)->node(); }

/// For building on `array`. One that has been computed before is stored now: a loop that extends an expression and
/// reduces it would otherwise compute, and compile, a longer one each time.
NodePtr operand_of(const Array& array);

}  // namespace kernsmith::detail
