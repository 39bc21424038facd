#ifndef KS_RAGGED_TASK
#define KS_RAGGED_TASK
// What a ragged product's kernel is told. The host includes this too. Places count elements.
typedef struct {
  long long a, x;
  int columns, unused;
} ks_term;

// Some rows of one output. Its first term is here, to spare a load that waits for another; the others are in a table.
typedef struct __attribute__((aligned(16))) {
  long long a, x, y;
  int columns;
  short rows, spread;  // On a GPU, 2^spread threads share a row.
  int first_row, more_terms, next_term, unused;
} ks_task;
#endif
