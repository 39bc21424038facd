// How the host describes work to the kernels. Both include this file. All numbers lie in one array, the arena, and an
// address is a position there. Each record is one piece of work for one team of threads.
#ifndef KS_SPIKING_LAYOUT
#define KS_SPIKING_LAYOUT

// The arena starts with these two numbers. As an address to write, the first stands for none.
enum { ks_zero, ks_one };

// The schedule of a chunk of steps is this header, and then a row of slots for each step. A slot holds an address that
// changes from step to step, or -1 if its work is skipped. Slots are numbered from 1.
enum { ks_first_step, ks_first_watched_row, ks_slots_in_row, ks_seed_low, ks_seed_high, ks_schedule_header };

enum { ks_fault_blame, ks_fault_step, ks_fault_size };

// Numbers to read. With a width of 0, element i is at the address `at + i * stride`. Otherwise it is a weighted sum,
// whose term t is number `at + t * stride + i` in the tables of sources and weights.
typedef struct {
  int at, stride, width;
} ks_operand;

// Sets the target to x times a factor, or adds that. A slot's address is added to that of the target, or of x.
// A mode above 0 adds too, and keeps what rounding takes from each element at that distance behind it.
enum { ks_adds = -1, ks_sets };
typedef struct {
  int blame, count, target, target_stride, target_slot, mode;
  ks_operand x;
  int x_slot, factor, factor_stride;
} ks_sum;

// Sets `rows` numbers to a matrix times x. Threads share either each row, or else each column.
typedef struct {
  int blame, target, rows, columns, matrix, row_stride, column_stride, x, x_stride, shares_rows;
} ks_product;

// The current is the base plus the encoders times x. Encoders and decoders have a row of `pitch` for each dimension.
// The current and the output are stored in watched steps, and in all where `keeps` has their bit.
enum { ks_keeps_current = 1, ks_keeps_output = 2 };
typedef struct {
  int blame, count, parameters, keeps;
  ks_operand base, x;
  int dimensions, encoders, decoded_count, decoders, decoded, pitch;
  int current, output, state[3], stream, first;
} ks_ensemble;

// The state has rows of `pitch`, and `low` is what rounding took from it. In watched steps the old output goes to the
// shadow. A finite response has `taps` rows of past inputs as its state.
typedef struct {
  int blame, count;
  ks_operand input;
  int output, shadow, state, low, pitch, coefficients, taps;
} ks_filter;

// A part of one row of a learning rule's matrix. `post` and `other` are single numbers.
enum { ks_pes, ks_bcm, ks_oja, ks_voja, ks_rls, ks_rls_inverse };
typedef struct {
  int blame, count, rule, parameters, target, pre, pre_stride, weights, weights_stride, post, other, gate;
} ks_learning;

// Outputs from `first` on, counted with the channel fastest. The channels are those of one group. Steps are the strides
// of a row, a column and a channel.
typedef struct {
  int blame, count, first, target, kernel, x, is_transposed, groups, input_channels, output_channels;
  int input_size[2], output_size[2], kernel_size[2], strides[2], padding[2], input_steps[3], output_steps[3];
} ks_convolution;

typedef struct {
  int blame, count, target, target_stride, parameters, is_uniform, stream, first;
} ks_noise;

#endif
