// Straight-line code of millions of steps, as a function of tensors unrolls to. Steps that are alike are kept once.
#pragma once

#include "core/program.h"

#include <functional>
#include <map>
#include <span>
#include <unordered_map>

namespace ulpscope {

using NodeId = uint32_t;

struct Node {
  /// One of the tape's `kinds`.
  uint32_t kind = 0;
  /// Earlier nodes. An argument has its number here, and then that of its element.
  std::array<NodeId, 3> operands{};

  bool operator==(const Node &) const = default;
};

struct Graph {
  std::vector<Node> nodes;
  std::vector<NodeId> results;

  bool operator==(const Graph &) const = default;
};

/// Adds no node twice.
class NodeSet {
public:
  NodeId add(const Node &node, std::vector<Node> &nodes);

private:
  struct Hash {
    size_t operator()(const Node &node) const;
  };
  std::unordered_map<Node, NodeId, Hash> known;
};

struct Tape : Graph {
  struct Kind {
    /// From `stepAlone`.
    Program alone;
    /// Of a loop program's step: its register.
    size_t source = 0;
  };
  std::vector<Kind> kinds;

  const Step &stepOf(const Node &node) const { return kinds[node.kind].alone.back(); }
  /// None for an argument.
  std::span<const NodeId> operandsOf(const Node &node) const {
    return std::span(node.operands).first(stepOf(node).operands.size());
  }
};

class TapeWriter {
public:
  explicit TapeWriter(Tape begun = {});

  /// Steps of different `variants` are never alike.
  uint32_t kindOf(const Program &alone, size_t variant = 0, size_t source = 0);
  NodeId add(uint32_t kind, std::span<const NodeId> operands);
  /// The same, without the cost of looking for its like.
  NodeId append(uint32_t kind, std::span<const NodeId> operands);

  NodeId argument(const Format &type, size_t number, size_t element);
  NodeId constant(const Format &type, Bits bits);
  NodeId number(double value);
  /// One that has no answer.
  NodeId undefined();
  /// The steps of a program, on these arguments. Gives the node of the last.
  NodeId add(const Program &program, std::span<const NodeId> arguments);

  Tape tape;

private:
  std::map<std::pair<Program, size_t>, uint32_t> kinds;
  std::map<const Format *, uint32_t> argumentKinds;
  std::map<std::pair<const Format *, Bits>, NodeId> constants;
  NodeSet nodes;
};

/// Takes out of a tape what some of its results need, in an order that depends only on what they compute.
class TapeCutter {
public:
  /// It renumbers an argument's node in place. False if that may not be used.
  using Renumber = std::function<bool(Node &)>;

  /// `overReals` drops the casts between floats.
  TapeCutter(const Tape &tape, bool overReals);

  /// Its nodes are of the tape's kinds.
  std::optional<Graph> cut(std::span<const NodeId> results, const Renumber &renumber);

private:
  const Tape &tape;
  bool overReals;
  /// For each node: the number of the last cut that took it, and its place there.
  std::vector<std::pair<uint32_t, NodeId>> taken;
  uint32_t cuts = 0;
};

} // namespace ulpscope
