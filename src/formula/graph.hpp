#pragma once

#include <array>
#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "formula/operations.hpp"

namespace kernsmith::formula {

class Graph;

/// A formula in a Graph, or none. Equal formulas are one term.
class Term {
 public:
  Term() = default;
  Term(Graph& graph, int id) : graph_(&graph), id_(id) {}

  explicit operator bool() const { return graph_ != nullptr; }
  Graph& graph() const { return *graph_; }
  /// Greater than those of its operands.
  int id() const { return id_; }

  Op op() const;
  int arity() const { return operation_of(op()).arity; }
  Term operator[](int operand) const;
  /// Of a constant.
  double value() const;
  bool is_constant() const { return op() == Op::Constant; }
  bool is(double number) const { return is_constant() && value() == number; }
  /// Of a variable.
  const std::string& name() const;

  bool operator==(const Term& other) const { return id_ == other.id_; }
  bool operator<(const Term& other) const { return id_ < other.id_; }

 private:
  Graph* graph_ = nullptr;
  int id_ = -1;
};

using Terms = std::vector<Term>;

/// Formulas in real numbers, which share their parts. It only grows, and is not safe from several threads.
class Graph {
 public:
  /// More terms than this are an ArgumentError.
  static constexpr std::size_t max_terms = 2'000'000;

  Graph() = default;
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  Term constant(double value);
  /// A new one, whatever its name.
  Term variable(std::string name);
  /// Folds what is known. A product with 0 is 0, whatever the other factor turns out to be.
  Term make(Op op, Term a, Term b = {}, Term c = {});

  std::size_t size() const { return nodes_.size(); }

 private:
  friend Term;

  struct Node {
    Op op;
    std::array<int, 3> operands;  ///< For a variable, the first is the position of its name.
    std::uint64_t bits;

    bool operator==(const Node&) const = default;
  };
  struct Hash {
    std::size_t operator()(const Node& node) const;
  };

  Term intern(const Node& node);
  Term simplified(Op op, Term a, Term b, Term c);

  std::vector<Node> nodes_;
  std::deque<std::string> names_;
  std::unordered_map<Node, int, Hash> known_;
};

inline Term apply(Op op, Term a, Term b = {}, Term c = {}) { return a.graph().make(op, a, b, c); }
inline Term select(Term condition, Term yes, Term no) { return apply(Op::Select, condition, yes, no); }
inline Term operator-(Term a) { return apply(Op::Negative, a); }

#define KS_ARITHMETIC(sign, op)                                                               \
  inline Term operator sign(Term a, Term b) { return apply(op, a, b); }                       \
  inline Term operator sign(Term a, double b) { return apply(op, a, a.graph().constant(b)); } \
  inline Term operator sign(double a, Term b) { return apply(op, b.graph().constant(a), b); }
KS_ARITHMETIC(+, Op::Add)
KS_ARITHMETIC(-, Op::Subtract)
KS_ARITHMETIC(*, Op::Multiply)
KS_ARITHMETIC(/, Op::Divide)
#undef KS_ARITHMETIC

/// `roots` and all their parts, each once and after its operands.
Terms parts_of(const Terms& roots);

}  // namespace kernsmith::formula
