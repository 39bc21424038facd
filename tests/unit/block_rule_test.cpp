// Which kernels may be launched without a block.
#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <random>

#include "translating.hpp"

namespace kernsmith::source {
namespace {

// T, B, D and G are a thread's place along x, and I is its index in the grid.
bool needs_block(const std::string& body, const std::string& before = "") {
  const std::string source =
      "#define T threadIdx.x\n#define B blockIdx.x\n#define D blockDim.x\n#define G gridDim.x\n#define I (B * D + "
      "T)\n" +
      before + "\n__global__ void k(int* o, int n) {" + body + "}";
  return translated(source).kernels.back().block_rule == BlockRule::Given;
}

bool needs_group(const std::string& body) {
  const std::string source = "__kernel void k(__global int* o, int n) {" + body + "}";
  return translated(source, {}, {.language = Language::OpenCL}).kernels.back().block_rule == BlockRule::Given;
}

const char* const tile_by_tile = "int b = B + blockIdx.y * G; int i = b * (D * blockDim.y) + threadIdx.y * D + T;";

TEST(BlockRule, WhatIsTheSameInAnyBlockNeedsNone) {
  for (const char* body : {
           "o[T + D * B] = G * D;",
           "o[(size_t)B * (unsigned long long)D + int(T)] = 1;",
           "o[static_cast<long>(B) * D + T] = 1;",
           "o[__umul24(B, D) + T] = 1;",
           "o[B * D * 4 + T * 4 + 1] = o[(B * D << 1) + 2 * T];",
           "o[n * B * D + T * n] = 1;",
           "int t = T, b = B, unused = G, i = (b) * D + t; if (i < n) o[i] = 1;",
           "int i, j; i = B; i *= D; j = i + T; o[j] = 1;",
           "int* p = &o[B * D]; p[T] = 1;",
           "int* p = o + B * D; *(p + T) = 1;",
           "o += B * D; o[T] = 1;",
           "for (int i = I; i < n; i += D * G) o[i] = i % 3 ? i : -i;",
           "const int step = G * D; int i = I; while (i < n) { o[i] = 1; i += step; }",
           "for (int b = B * D; b + T < n; b += G * D) o[b + T] = 1;",
           "int i = T; { int i = I; o[i] = 1; }",
           "if (B == 0 && T == 0) *o = 1;",
           "if (n > 0 && !T && !B) *o = 1;",
           "if (T != 0 || B != 0) return; *o = 1;",
           "if (T + B == 0) *o = 1;",
           "if (T == D - 1 && B == G - 1) *o = 1;",
           "o[(blockIdx.y * G + B) * D + T] = 1;",
           "o[(blockIdx.y * blockDim.y + threadIdx.y) * G * D + I] = 1;",
           "auto f = [&](int k) { return k + I; }; switch (n) { case 1: o[f(0)] = 1; default: break; }",
       }) {
    EXPECT_FALSE(needs_block(body)) << body;
  }
  EXPECT_FALSE(needs_block(std::string(tile_by_tile) + "o[i] = i;"));
  EXPECT_FALSE(needs_block("o[first() + T] = 1;", "__device__ int first() { return B * D; }"));
  EXPECT_FALSE(needs_group("int l = get_local_id(0), g = get_group_id(0); o[get_global_id(0)] = 1;"));
  EXPECT_FALSE(needs_group("o[mad24(get_group_id(n), get_local_size(n), get_local_id(n))] = 1;"));
  std::string chain = "int i = I; if (n == 0) o[i] = 0;";
  for (int i = 0; i < 150; ++i) chain += "else if (n == i) o[i] = 1;";
  EXPECT_FALSE(needs_block(chain));
}

TEST(BlockRule, WhatTellsBlocksApartNeedsOne) {
  for (const char* body : {
           "o[I] = threadIdx.y;",
           "o[I] = D;",
           "o[2 * B * D + T] = 1;",
           "o[B * (D << 1) + T] = 1;",
           "o[B * (D - 2) + T] = 1;",
           "o[B * D * o[0] + T * o[1]] = 1;",
           "o[blockIdx.y * blockDim.y + T] = B * D + threadIdx.y;",
           "o[B * blockDim.y + T] = blockIdx.y * D + threadIdx.y;",
           "o[B * D + T % 32] = 1;",
           "o[I + T / 4096] = 1;",
           "o[I / D] = 1;",
           "o[B * D + (n ? T : 0)] = 1;",
           "o[B * (D >> 5) + (T >> 5)] = 1;",
           "int b = B * D, i = b + T; o[i] = b;",
           "int i = B; i *= D; o[i] = 0; i += T; o[i] = 1;",
           "int b = B; if (n) b = 0; o[I] = b;",
           "int i = B * D; if (n) i += T; o[i] = 1;",
           "int k = 1; if (n) k = 2; o[B * D * k + T] = 1;",
           "int k = 1; k++; o[B * D * k + T] = 1;",
           "int b = B; o[I] = (b) - 1;",
           "int b = B; o[I] = n * b;",
           "int a = 0, b = B; o[I] = min(a, b);",
           "int& r = *o; r = B; o[I] += 1;",
           "o += B * D; o[T] = 1; *o = 2;",
           "((char*)(o + B * D))[T] = 1;",
           "int i = T; for (int i = I; i < n; i += G * D) o[i] = 1; if (i == 0) *o = 2;",
           "for (int i = I; i < n; i += G) o[i] = 1;",
           "for (int i = I; i < n; i += D) o[i] = 1;",
           "int i = I; while (i < n) { o[i] = 1; i += D; }",
           "int3 p = make_int3(T, B, D); o[p.y] = p.x + p.y * p.z;",
           "uint3 t = threadIdx; o[B * D + t.y] = 1;",
           "int a[] = {T, B}; o[I] = a[n];",
           "if (T == 0) o[I] = 1;",
           "if (B == 0 && T < 100) o[I] = 1;",
           "if (B == 0 || T == 0) o[I] = 1;",
           "if (B == 1 && T == 0) o[I] = 1;",
           "if (B == 0 && T == n) o[I] = 1;",
           "if ((n || B == 0) && T == 0) o[I] = 1;",
           "if ((B == 0 || B == G - 1) && T == 0) o[I] = 1;",
           "if (B == 0 && (T == 0 || T == D - 1)) o[I] = 1;",
           "int t; if ((t = T) < n) o[I] = 1;",
           "auto f = [&] { return T; }; o[I] = f();",
       }) {
    EXPECT_TRUE(needs_block(body)) << body;
  }
  EXPECT_TRUE(needs_block(std::string(tile_by_tile) + "o[i] = I;"));
  EXPECT_TRUE(needs_block("o[first() + T] = first();", "__device__ int first() { return B * D; }"));
  EXPECT_TRUE(needs_block("f(o, T, B, D);", "__device__ void f(int* o, int t, int b, int d) { o[b] = b * d + t; }"));
  EXPECT_TRUE(needs_block("o[I] = 1; last = B;", "__device__ int last;"));
  EXPECT_TRUE(needs_block("o[I] = A().f();", "struct A { __device__ int f() { return T; } };"));
  EXPECT_TRUE(needs_block("o[I] = -A();", "struct A {}; __device__ int operator-(A) { return T; }"));
  EXPECT_TRUE(needs_group("o[get_global_id(0)] = get_group_id(1);"));
  EXPECT_TRUE(needs_block("o[I] = " + std::string(500, '(') + "1" + std::string(500, ')') + ";"));
}

// Sums of products of T, B, D and G, against all their values in small launches.
TEST(BlockRule, AgreesWithTryingEveryBlock) {
  std::mt19937 random(1);
  const std::vector<std::string> terms{"T", "B", "D", "G", "BD", "DG", "BG", "TD"};
  int alike = 0;
  for (int round = 0; round < 400; ++round) {
    std::vector<std::pair<int, std::string>> sum{{1 + random() % 2, "T"}, {1 + random() % 2, "BD"}};
    for (unsigned more = random() % 3; more > 0; --more) sum.emplace_back(1, terms[random() % terms.size()]);
    std::ranges::shuffle(sum, random);
    std::string text = "0";
    for (const auto& [factor, names] : sum) {
      text += " + " + std::to_string(factor);
      for (const char name : names) text += std::string(" * ") + name;
    }
    const auto value = [&](int index, int block) {
      const std::map<char, int> place{{'T', index % block}, {'B', index / block}, {'D', block}, {'G', 12 / block}};
      int total = 0;
      for (auto [product, names] : sum) {
        for (const char name : names) product *= place.at(name);
        total += product;
      }
      return total;
    };
    bool differs = false;
    for (int index = 0; index < 12; ++index) {
      for (const int block : {2, 3, 4, 6, 12}) differs |= value(index, block) != value(index, 1);
    }
    alike += differs ? 0 : 1;
    EXPECT_EQ(needs_block("o[" + text + "] = 1;"), differs) << text;
  }
  EXPECT_GT(alike, 50);
}

TEST(BlockRule, TakesNoTestOfTheEndsThatDependsOnTheBlock) {
  std::mt19937 random(2);
  const std::array<std::string, 4> ends{"T == 0", "B == 0", "T == D - 1", "B == G - 1"};
  int taken = 0;
  for (int round = 0; round < 1000; ++round) {
    std::string text = "0";
    // A bit for each of the 16 ways in which the four can hold.
    unsigned holds = 0;
    for (unsigned count = 1 + random() % 4, k = 0; k < count; ++k) {
      const unsigned end = random() % 4, table = std::array{0xaaaaU, 0xccccU, 0xf0f0U, 0xff00U}.at(end);
      const bool is_negated = random() % 4 == 0, is_or = k == 0 || random() % 3 == 0;
      const std::string test = (is_negated ? "!(" : "(") + ends.at(end) + ")";
      text = k == 0 ? test : "(" + text.append(is_or ? " || " : " && ").append(test) + ")";
      holds = is_or ? holds | (is_negated ? ~table : table) : holds & (is_negated ? ~table : table);
    }
    if (needs_block("if (" + text + ") o[I] = 1;")) continue;
    ++taken;
    const auto value = [&](unsigned i, unsigned block) {
      const std::array ways{i % block == 0, i < block, i % block == block - 1, i >= 12 - block};
      return holds >> (ways[0] + 2 * ways[1] + 4 * ways[2] + 8 * ways[3]) & 1;
    };
    for (unsigned index = 0; index < 12; ++index) {
      for (const unsigned block : {2, 3, 4, 6, 12}) ASSERT_EQ(value(index, block), value(index, 1)) << text;
    }
  }
  EXPECT_GT(taken, 10);
}

}  // namespace
}  // namespace kernsmith::source
